<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="FieldBarycenter" label="Field Barycenter" class="vtkMongeFieldBarycenter">
      <Documentation short_help="Averages several fields by optimal transport.">
        Each input is a field; but if there is only one, each of its blocks is. The output
        Barycenter is an image with the Density whose weighted mean transport loss to them is least,
        with that mean as the field Loss. Its mass is their weighted mean. Results is a table of the
        scalar results.
      </Documentation>
      <InputProperty name="Input" command="AddInputConnection" clean_command="RemoveAllInputs"
        multiple_input="1">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/><DataType value="vtkHyperTreeGrid"/></DataTypeDomain>
        <InputArrayDomain name="scalars" attribute_type="any-except-field" number_of_components="1" optional="1"/>
        <Documentation>Several fields, or one collection of them.</Documentation>
      </InputProperty>
      <StringVectorProperty name="Density" label="Density" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2"
        default_values="0;0;0;0;None" default_values_delimiter=";">
        <ArrayListDomain name="array_list" input_domain_name="scalars" none_string="None">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>A point or a cell array. With none, it is the active scalars.</Documentation>
        <Hints>
          <NoDefault/>
        </Hints>
      </StringVectorProperty>
      <DoubleVectorProperty name="Weights" label="Weights" command="AddWeight" clean_command="ClearWeights"
        repeat_command="1" number_of_elements_per_command="1">
        <Documentation>
          How much each field counts, in their order. With none, they count alike.
        </Documentation>
      </DoubleVectorProperty>
      @FieldBlur@
      @FieldOptions@
      <StringVectorProperty name="Mask" label="Mask" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2" panel_visibility="advanced"
        default_values="1;0;0;0;None" default_values_delimiter=";">
        <ArrayListDomain name="array_list" input_domain_name="scalars" none_string="None">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>A point or a cell array that is 0 where there is no mass.</Documentation>
        <Hints>
          <NoDefault/>
        </Hints>
      </StringVectorProperty>
      <DoubleVectorProperty name="Tolerance" label="Tolerance" command="SetTolerance"
        number_of_elements="1" default_values="0.05" panel_visibility="advanced">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>
          It stops when a step would move the mass by less than so many cells, RMS.
        </Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="MaximumIterations" label="Maximum Iterations" command="SetMaximumIterations"
        number_of_elements="1" default_values="20" panel_visibility="advanced">
        <IntRangeDomain name="range" min="1"/>
        <Documentation>It gives up, with a warning, after this many steps.</Documentation>
      </IntVectorProperty>
      @InvalidPoints@
      @Device@
      @Threads@
      <OutputPort index="0" name="Barycenter"/>
      <OutputPort index="1" name="Results"/>
      <Hints>
        <ShowInMenu category="MongeKit Fields" icon=":/MongeKit/FieldBarycenter.svg"/>
        <View type="None" port="1"/>
        <PipelineIcon name="SpreadSheetView" port="1"/>
        <FirstLook>
          <Show output="Barycenter" style="Field"><Color array="Density" scale="Density"/></Show>
          <Number array="Loss" label="Mean loss"/>
          <Number array="Mass" label="Mass"/>
          <Number array="Converged" label="Converged" format="Alarm"/>
          <Table output="Results" label="All results"/>
        </FirstLook>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
