<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="WassersteinBarycenter" label="Wasserstein Barycenter" class="vtkMongeBarycenter">
      <Documentation short_help="Averages several clouds by optimal transport.">
        Each input is a cloud; but if there is only one, each of its blocks is. The output
        Barycenter is the cloud whose weighted mean transport loss to them is least, with the point
        array Mass and that mean as the field Loss. The field Residual is the RMS length of the next
        step, over the size of the clouds. Results is a table of the scalar results.
      </Documentation>
      <InputProperty name="Input" command="AddInputConnection" clean_command="RemoveAllInputs"
        multiple_input="1">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/><DataType value="vtkHyperTreeGrid"/><DataType value="vtkTable"/></DataTypeDomain>
        <InputArrayDomain name="points" attribute_type="point" optional="1"/>
        <InputArrayDomain name="scalars" attribute_type="any-except-field" number_of_components="1" optional="1"/>
        <Documentation>Several clouds, or one collection of them.</Documentation>
      </InputProperty>
      <ProxyProperty name="Loss" label="Loss" command="SetLoss">
        <ProxyListDomain name="proxy_list">
          @LossesWithPlan@
        </ProxyListDomain>
        <Documentation>How the clouds are compared.</Documentation>
      </ProxyProperty>
      <DoubleVectorProperty name="Weights" label="Weights" command="AddWeight" clean_command="ClearWeights"
        repeat_command="1" number_of_elements_per_command="1">
        <Documentation>
          How much each cloud counts, in their order. With none, they count alike.
        </Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="NumberOfPoints" label="Number Of Points" command="SetNumberOfPoints"
        number_of_elements="1" default_values="0">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>
          The points of the result, which weigh alike. With 0, it has the points and masses of the
          first of the clouds that count most.
        </Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="Tolerance" label="Tolerance" command="SetTolerance"
        number_of_elements="1" default_values="0.001" panel_visibility="advanced">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>
          It stops when a step would move the points by less than this share of the size of the clouds.
        </Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="MaximumIterations" label="Maximum Iterations" command="SetMaximumIterations"
        number_of_elements="1" default_values="100" panel_visibility="advanced">
        <IntRangeDomain name="range" min="1"/>
        <Documentation>It gives up, with a warning, after this many steps.</Documentation>
      </IntVectorProperty>
      @LossOptions@
      <StringVectorProperty name="InputCoordinates" label="Input Coordinates" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2" panel_visibility="advanced"
        default_values="2;0;0;0;None" default_values_delimiter=";">
        <ArrayListDomain name="array_list" input_domain_name="points" none_string="None">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          A point array of any dimension to use in place of the positions of every cloud. The result
          has it too, and lies at its first three components.
        </Documentation>
        <Hints>
          <NoDefault/>
        </Hints>
      </StringVectorProperty>
      @InvalidPoints@
      @Device@
      @Threads@
      <OutputPort index="0" name="Barycenter"/>
      <OutputPort index="1" name="Results"/>
      <Hints>
        <ShowInMenu category="MongeKit Move" icon=":/MongeKit/WassersteinBarycenter.svg"/>
        <View type="None" port="1"/>
        <PipelineIcon name="SpreadSheetView" port="1"/>
        <FirstLook>
          <Show output="Barycenter" solid="1 0.55 0.2"/>
          <Context input="Input"/>
          <Number array="Loss" label="Mean loss"/>
          <Number array="Iterations" label="Iterations"/>
          <Number array="Converged" label="Converged" format="Alarm"/>
          <Table output="Results" label="All results"/>
        </FirstLook>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
