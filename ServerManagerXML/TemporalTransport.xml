<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="TemporalTransport" label="Temporal Transport" class="vtkMongeTemporalTransport">
      <Documentation short_help="Gives a field at any time between its steps, by moving its features.">
        At a step, the output Field is the input. Between two, it is the mesh of the earlier one, on
        which the density has been moved by optimal transport and the other real arrays have been
        faded. The density is also given as Density, unless that name is taken. Results is a table
        of the scalar results of the interval.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection" port_index="0">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/><DataType value="vtkHyperTreeGrid"/></DataTypeDomain>
        <InputArrayDomain name="scalars" attribute_type="any-except-field" number_of_components="1" optional="1"/>
        <Documentation>A field with time steps. All blocks count as one field.</Documentation>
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
      <IntVectorProperty name="FramesPerStep" label="Frames Per Step" command="SetFramesPerStep"
        number_of_elements="1" default_values="4">
        <IntRangeDomain name="range" min="1"/>
        <Documentation>
          Each interval is listed as so many time steps, though any time can be asked for.
        </Documentation>
      </IntVectorProperty>
      @FieldPair@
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
      @InvalidPoints@
      @Device@
      @Threads@
      @TimeSteps@
      <OutputPort index="0" name="Field"/>
      <OutputPort index="1" name="Results"/>
      <Hints>
        <ShowInMenu category="MongeKit Fields" icon=":/MongeKit/TemporalTransport.svg"/>
        <View type="None" port="1"/>
        <PipelineIcon name="SpreadSheetView" port="1"/>
        <FirstLook output="Results">
          <Show output="Field" style="Field"><Color array="Density" scale="Density"/></Show>
          <Number array="LossDistance" label="RMS distance moved"/>
          <Number array="InputMass" label="Mass before"/>
          <Number array="TargetMass" label="Mass after"/>
          <Number array="Converged" label="Converged" format="Alarm"/>
          <Play label="Play"/>
          <Table output="Results" label="All results"/>
        </FirstLook>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
