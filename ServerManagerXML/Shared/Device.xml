<IntVectorProperty name="Device" label="Device" command="SetDevice"
  number_of_elements="1" default_values="0" panel_visibility="advanced">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Automatic"/>
    <Entry value="1" text="CPU"/>
    <Entry value="2" text="CUDA"/>
  </EnumerationDomain>
  <Documentation>
    Where the arithmetic runs. Automatic takes a GPU if there is one and the work is large.
  </Documentation>
</IntVectorProperty>
