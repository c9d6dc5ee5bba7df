<?xml version="1.0" ?>
<!-- Moves one volume to another, undoes and redoes that, and plays it. -->
<pqevents>
  <pqevent object="pqClientMainWindow/pythonShellDock/pythonShell/consoleWidget" command="executeCommand" arguments="import checks; checks.write_fields()"/>
  <pqevent object="pqClientMainWindow/menubar" command="activate" arguments="menu_File"/>
  <pqevent object="pqClientMainWindow/menubar/menu_File" command="activate" arguments="actionFileOpen"/>
  <pqevent object="pqClientMainWindow/FileOpenDialog" command="filesSelected" arguments="$PARAVIEW_TEST_ROOT/second.vti"/>
  <pqevent object="pqClientMainWindow/propertiesDock/propertiesPanel/Accept" command="activate" arguments=""/>
  <pqevent object="pqClientMainWindow/menubar" command="activate" arguments="menu_File"/>
  <pqevent object="pqClientMainWindow/menubar/menu_File" command="activate" arguments="actionFileOpen"/>
  <pqevent object="pqClientMainWindow/FileOpenDialog" command="filesSelected" arguments="$PARAVIEW_TEST_ROOT/first.vti"/>
  <pqevent object="pqClientMainWindow/propertiesDock/propertiesPanel/Accept" command="activate" arguments=""/>
  <pqevent object="pqClientMainWindow/menubar" command="activate" arguments="menuFilters"/>
  <pqevent object="pqClientMainWindow/menubar/menuFilters/MongeKit Fields" command="activate" arguments="FieldTransport"/>
  <pqevent object="pqClientMainWindow/SelectInputDialog/buttonFrame/Target" command="set_boolean" arguments="true"/>
  <pqevent object="pqClientMainWindow/SelectInputDialog/pipelineView" command="currentChanged" arguments="/0/0|0"/>
  <pqevent object="pqClientMainWindow/SelectInputDialog/buttonBox/1QPushButton0" command="activate" arguments=""/>
  <pqevent object="pqClientMainWindow/pythonShellDock/pythonShell/consoleWidget" command="executeCommand" arguments="GetActiveSource().NumberOfFrames=3"/>
  <pqevent object="pqClientMainWindow/propertiesDock/propertiesPanel/Accept" command="activate" arguments=""/>
  <pqevent object="pqClientMainWindow/menubar" command="activate" arguments="menu_Edit"/>
  <pqevent object="pqClientMainWindow/menubar/menu_Edit" command="activate" arguments="actionEditUndo"/>
  <pqevent object="pqClientMainWindow/menubar" command="activate" arguments="menu_Edit"/>
  <pqevent object="pqClientMainWindow/menubar/menu_Edit" command="activate" arguments="actionEditRedo"/>
  <pqevent object="pqClientMainWindow/pythonShellDock/pythonShell/consoleWidget" command="executeCommand" arguments="checks.field_has_its_target_beside()"/>
  <pqcheck object="pqClientMainWindow/centralwidget/MultiViewWidget/CoreWidget/qt_tabwidget_stackedwidget/MultiViewWidget1/Container/Frame.2/CentralWidgetFrame/Viewport/MongeKitCaption/Title" property="text" arguments="Target: second.vti"/>
  <pqevent object="pqClientMainWindow/centralwidget/MultiViewWidget/CoreWidget/qt_tabwidget_stackedwidget/MultiViewWidget1/Container/Frame.1/CentralWidgetFrame/Viewport/MongeKitCaption/Button0" command="activate" arguments=""/>
  <pqcheck object="pqClientMainWindow/currentTimeToolbar/AnimationTimeWidget/timestepValue" property="value" arguments="2"/>
  <pqevent object="pqClientMainWindow/pythonShellDock/pythonShell/consoleWidget" command="executeCommand" arguments="checks.field_has_played()"/>
  <pqevent object="pqClientMainWindow/pythonShellDock/pythonShell/consoleWidget" command="executeCommand" arguments="checks.a_script_looks_as_it_says()"/>
</pqevents>
