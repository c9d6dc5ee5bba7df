<DoubleVectorProperty name="InputTime" label="Input Time" command="SetInputTime"
  number_of_elements="1" default_values="0" panel_visibility="advanced">
  <Documentation>An input that varies in time is read once, at this time.</Documentation>
</DoubleVectorProperty>
