<?xml version="1.0" ?>
<!-- Opens two files of bare points, flows one onto the other, charts the loss, and draws their plan. -->
<pqevents>
  <pqevent object="pqClientMainWindow/pythonShellDock/pythonShell/consoleWidget" command="executeCommand" arguments="import checks; checks.write_scans()"/>
  <pqevent object="pqClientMainWindow/menubar" command="activate" arguments="menu_File"/>
  <pqevent object="pqClientMainWindow/menubar/menu_File" command="activate" arguments="actionFileOpen"/>
  <pqevent object="pqClientMainWindow/FileOpenDialog" command="filesSelected" arguments="$PARAVIEW_TEST_ROOT/target.ply"/>
  <pqevent object="pqClientMainWindow/propertiesDock/propertiesPanel/Accept" command="activate" arguments=""/>
  <pqevent object="pqClientMainWindow/pythonShellDock/pythonShell/consoleWidget" command="executeCommand" arguments="checks.bare_points_are_seen()"/>
  <pqevent object="pqClientMainWindow/menubar" command="activate" arguments="menu_File"/>
  <pqevent object="pqClientMainWindow/menubar/menu_File" command="activate" arguments="actionFileOpen"/>
  <pqevent object="pqClientMainWindow/FileOpenDialog" command="filesSelected" arguments="$PARAVIEW_TEST_ROOT/input.ply"/>
  <pqevent object="pqClientMainWindow/propertiesDock/propertiesPanel/Accept" command="activate" arguments=""/>
  <pqevent object="pqClientMainWindow/menubar" command="activate" arguments="menuFilters"/>
  <pqevent object="pqClientMainWindow/menubar/menuFilters/MongeKit Move" command="activate" arguments="PointCloudGradientFlow"/>
  <pqevent object="pqClientMainWindow/SelectInputDialog/buttonFrame/Target" command="set_boolean" arguments="true"/>
  <pqevent object="pqClientMainWindow/SelectInputDialog/pipelineView" command="currentChanged" arguments="/0/0|0"/>
  <pqevent object="pqClientMainWindow/SelectInputDialog/buttonBox/1QPushButton0" command="activate" arguments=""/>
  <pqevent object="pqClientMainWindow/propertiesDock/propertiesPanel/scrollArea/qt_scrollarea_viewport/scrollAreaWidgetContents/PropertiesFrame/ProxyPanel/TimeStep/DoubleLineEdit0" command="set_string" arguments="0.3"/>
  <pqevent object="pqClientMainWindow/propertiesDock/propertiesPanel/scrollArea/qt_scrollarea_viewport/scrollAreaWidgetContents/PropertiesFrame/ProxyPanel/Duration/DoubleLineEdit0" command="set_string" arguments="3"/>
  <pqevent object="pqClientMainWindow/propertiesDock/propertiesPanel/Accept" command="activate" arguments=""/>
  <pqevent object="pqClientMainWindow/pythonShellDock/pythonShell/consoleWidget" command="executeCommand" arguments="checks.flow_has_its_target()"/>
  <pqcheck object="pqClientMainWindow/centralwidget/MultiViewWidget/CoreWidget/qt_tabwidget_stackedwidget/MultiViewWidget1/Container/Frame.0/CentralWidgetFrame/Viewport/MongeKitCaption/Button1" property="text" arguments="Chart the loss"/>
  <pqevent object="pqClientMainWindow/centralwidget/MultiViewWidget/CoreWidget/qt_tabwidget_stackedwidget/MultiViewWidget1/Container/Frame.0/CentralWidgetFrame/Viewport/MongeKitCaption/Button1" command="activate" arguments=""/>
  <pqcheck object="pqClientMainWindow/currentTimeToolbar/AnimationTimeWidget/timestepValue" property="value" arguments="10"/>
  <pqevent object="pqClientMainWindow/pythonShellDock/pythonShell/consoleWidget" command="executeCommand" arguments="checks.flow_has_played_with_a_chart()"/>
  <pqevent object="pqClientMainWindow/VCRToolbar/actionVCRFirstFrame" command="activate" arguments=""/>
  <pqevent object="pqClientMainWindow/pythonShellDock/pythonShell/consoleWidget" command="executeCommand" arguments="checks.own_range_has_stayed()"/>
  <pqevent object="pqClientMainWindow/menubar" command="activate" arguments="menuFilters"/>
  <pqevent object="pqClientMainWindow/menubar/menuFilters/MongeKit Move" command="activate" arguments="TransportPlan"/>
  <pqevent object="pqClientMainWindow/SelectInputDialog/buttonFrame/Target" command="set_boolean" arguments="true"/>
  <pqevent object="pqClientMainWindow/SelectInputDialog/pipelineView" command="currentChanged" arguments="/0/0|0"/>
  <pqevent object="pqClientMainWindow/SelectInputDialog/buttonBox/1QPushButton0" command="activate" arguments=""/>
  <pqevent object="pqClientMainWindow/propertiesDock/propertiesPanel/Accept" command="activate" arguments=""/>
  <pqevent object="pqClientMainWindow/pythonShellDock/pythonShell/consoleWidget" command="executeCommand" arguments="checks.plan_has_few_lines()"/>
</pqevents>
