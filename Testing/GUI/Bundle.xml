<?xml version="1.0" ?>
<!-- Embeds a Mobius strip from the menu, then spreads heat on it to the last frame. -->
<pqevents>
  <pqevent object="pqClientMainWindow/menubar" command="activate" arguments="menuSources"/>
  <pqevent object="pqClientMainWindow/menubar/menuSources/MongeKit" command="activate" arguments="FiberBundle"/>
  <pqevent object="pqClientMainWindow/propertiesDock/propertiesPanel/Accept" command="activate" arguments=""/>
  <pqevent object="pqClientMainWindow/menubar" command="activate" arguments="menuFilters"/>
  <pqevent object="pqClientMainWindow/menubar/menuFilters/MongeKit Diffusion" command="activate" arguments="HorizontalDiffusionMap"/>
  <pqevent object="pqClientMainWindow/propertiesDock/propertiesPanel/Accept" command="activate" arguments=""/>
  <pqcheck object="pqClientMainWindow/variableToolbar/displayColor/Variables" property="currentText" arguments="FirstCoordinate"/>
  <pqevent object="pqClientMainWindow/pipelineBrowserDock/pipelineBrowser" command="mousePress" arguments="1,1,0,30,10,/0:0/0:0"/>
  <pqevent object="pqClientMainWindow/pipelineBrowserDock/pipelineBrowser" command="mouseRelease" arguments="1,0,0,30,10,/0:0/0:0"/>
  <pqevent object="pqClientMainWindow/menubar" command="activate" arguments="menuFilters"/>
  <pqevent object="pqClientMainWindow/menubar/menuFilters/MongeKit Diffusion" command="activate" arguments="HorizontalHeatFlow"/>
  <pqevent object="pqClientMainWindow/propertiesDock/propertiesPanel/Accept" command="activate" arguments=""/>
  <pqevent object="pqClientMainWindow/VCRToolbar/actionVCRLastFrame" command="activate" arguments=""/>
  <pqcheck object="pqClientMainWindow/currentTimeToolbar/AnimationTimeWidget/timestepValue" property="value" arguments="30"/>
  <pqcheck object="pqClientMainWindow/variableToolbar/displayColor/Variables" property="currentText" arguments="RelativeHeat"/>
</pqevents>
