<?xml version="1.0" ?>
<!-- Registers the second source to the first and measures its deviation, as one does by mouse. -->
<pqevents>
  <pqevent object="pqClientMainWindow/menubar" command="activate" arguments="menuFilters"/>
  <pqevent object="pqClientMainWindow/menubar/menuFilters/MongeKit Move" command="activate" arguments="PointCloudRegistration"/>
  <pqevent object="pqClientMainWindow/SelectInputDialog/buttonFrame/Target" command="set_boolean" arguments="true"/>
  <pqevent object="pqClientMainWindow/SelectInputDialog/pipelineView" command="currentChanged" arguments="/0/0|0"/>
  <pqevent object="pqClientMainWindow/SelectInputDialog/buttonBox/1QPushButton0" command="activate" arguments=""/>
  <pqevent object="pqClientMainWindow/propertiesDock/propertiesPanel/Accept" command="activate" arguments=""/>
  <pqevent object="pqClientMainWindow/menubar" command="activate" arguments="menuFilters"/>
  <pqevent object="pqClientMainWindow/menubar/menuFilters/MongeKit Compare" command="activate" arguments="SurfaceDistance"/>
  <pqevent object="pqClientMainWindow/SelectInputDialog/buttonFrame/Target" command="set_boolean" arguments="true"/>
  <pqevent object="pqClientMainWindow/SelectInputDialog/pipelineView" command="currentChanged" arguments="/0/0|0"/>
  <pqevent object="pqClientMainWindow/SelectInputDialog/buttonBox/1QPushButton0" command="activate" arguments=""/>
  <pqevent object="pqClientMainWindow/propertiesDock/propertiesPanel/scrollArea/qt_scrollarea_viewport/scrollAreaWidgetContents/PropertiesFrame/ProxyPanel/Tolerance/DoubleLineEdit0" command="set_string" arguments="0.1"/>
  <pqevent object="pqClientMainWindow/propertiesDock/propertiesPanel/Accept" command="activate" arguments=""/>
  <pqevent object="pqClientMainWindow/cameraToolbar/actionZoomClosestToData" command="activate" arguments=""/>
  <pqevent object="pqClientMainWindow" command="pause" arguments="3000"/>
</pqevents>
