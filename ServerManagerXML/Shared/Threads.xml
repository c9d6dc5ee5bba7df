<IntVectorProperty name="NumberOfThreads" label="Number Of Threads" command="SetNumberOfThreads"
  number_of_elements="1" default_values="0" panel_visibility="advanced">
  <IntRangeDomain name="range" min="0"/>
  <Documentation>0 uses all cores, or a rank's share. The result does not depend on it.</Documentation>
</IntVectorProperty>
