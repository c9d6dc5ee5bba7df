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
<IntVectorProperty name="DeviceIndex" label="Device Index" command="SetDeviceIndex"
  number_of_elements="1" default_values="-1" panel_visibility="advanced">
  <IntRangeDomain name="range" min="-1"/>
  <Documentation>
    Which GPU to use, counted from 0. With -1, the ranks on a machine take its GPUs in turn, so a
    single process takes the first.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
      property="Device" value="1" inverse="1"/>
  </Hints>
</IntVectorProperty>
