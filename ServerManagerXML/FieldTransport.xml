<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="FieldTransport" label="Field Transport" class="vtkMongeFieldTransport">
      <Documentation short_help="Shows where the mass of one field goes in another.">
        A field is a density on the points or the cells of any data set. The output Displacement is
        the input with that array, and under a Reach with MassChange: the density that appears, less
        that which vanishes. Its fields Loss and LossDistance say how far the mass moves.
        Interpolation is an image whose Density plays from the input, at time 0, to the target, at
        time 1. Results is a table of the scalar results.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection" port_index="0">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/><DataType value="vtkHyperTreeGrid"/></DataTypeDomain>
        <InputArrayDomain name="scalars" attribute_type="any-except-field" number_of_components="1" optional="1"/>
        <Documentation>
          The field that the mass comes from. All blocks count as one field.
        </Documentation>
      </InputProperty>
      <InputProperty name="Target" command="SetInputConnection" port_index="1">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/><DataType value="vtkHyperTreeGrid"/></DataTypeDomain>
        <InputArrayDomain name="scalars" attribute_type="any-except-field" number_of_components="1" optional="1"/>
        <Documentation>
          The field that the mass goes to. It may be the input itself, at another time.
        </Documentation>
      </InputProperty>
      <StringVectorProperty name="InputDensity" label="Input Density" command="SetInputArrayToProcess"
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
      <StringVectorProperty name="TargetDensity" label="Target Density" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2"
        default_values="2;0;0;0;None" default_values_delimiter=";">
        <ArrayListDomain name="array_list" input_domain_name="scalars" none_string="None">
          <RequiredProperties><Property name="Target" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          With none, it is the array that is chosen for the input, and else the active scalars.
        </Documentation>
        <Hints>
          <NoDefault/>
        </Hints>
      </StringVectorProperty>
      @FieldPair@
      @FieldBlur@
      @FieldOptions@
      <StringVectorProperty name="InputMask" label="Input Mask" command="SetInputArrayToProcess"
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
      <StringVectorProperty name="TargetMask" label="Target Mask" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2" panel_visibility="advanced"
        default_values="3;0;0;0;None" default_values_delimiter=";">
        <ArrayListDomain name="array_list" input_domain_name="scalars" none_string="None">
          <RequiredProperties><Property name="Target" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          With none, it is the array that masks the input, if the target has it.
        </Documentation>
        <Hints>
          <NoDefault/>
        </Hints>
      </StringVectorProperty>
      <IntVectorProperty name="TargetStepOffset" label="Target Step Offset" command="SetTargetStepOffset"
        number_of_elements="1" default_values="0">
        <Documentation>
          The target is read so many of its time steps after the input: -1 is the step before.
        </Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="TargetTimeOffset" label="Target Time Offset" command="SetTargetTimeOffset"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <Documentation>The target is read this much later than the input.</Documentation>
      </DoubleVectorProperty>
      @InputTime@
      <IntVectorProperty name="FollowTime" label="Follow Time" command="SetFollowTime"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>
          Reads the inputs at the pipeline's time, in place of InputTime. Interpolation then shows
          the field half way.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="NumberOfFrames" label="Number Of Frames" command="SetNumberOfFrames"
        number_of_elements="1" default_values="21" panel_visibility="advanced">
        <IntRangeDomain name="range" min="2"/>
        <Documentation>The frames of the interpolation.</Documentation>
      </IntVectorProperty>
      @InvalidPoints@
      @Device@
      @Threads@
      @TimeSteps@
      <OutputPort index="0" name="Displacement"/>
      <OutputPort index="1" name="Interpolation"/>
      <OutputPort index="2" name="Results"/>
      <Hints>
        <ShowInMenu category="MongeKit Fields" icon=":/MongeKit/FieldTransport.svg"/>
        <View type="None" port="0"/>
        <View type="None" port="2"/>
        <PipelineIcon name="SpreadSheetView" port="2"/>
        <FirstLook output="Results">
          <Show output="Interpolation" style="Field"><Color array="Density" scale="Density"/></Show>
          <Beside input="Target" array_from="TargetDensity"/>
          <Number array="LossDistance" label="RMS distance moved"/>
          <Number array="Loss" label="Loss"/>
          <Number array="InputMass" label="Mass of the input"/>
          <Number array="TargetMass" label="Mass of the target"/>
          <Number array="Converged" label="Converged" format="Alarm"/>
          <Play label="Play"/>
          <Table output="Results" label="All results"/>
        </FirstLook>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
