<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="DistanceMatrix" label="Distance Matrix" class="vtkMongeDistanceMatrix">
      <Documentation short_help="Compares every two members of an ensemble.">
        The members are fields if a Density is chosen, and else clouds. The output Distances is a
        table with the columns Name and Distances, which Diffusion Map and Shape Space take as it
        is. Its entries are lengths where the loss has one. Matrix draws it, with the cell arrays
        Distance, Row and Column. Results is a table of the scalar results. Relative lengths are
        fractions of the members' mean size.
      </Documentation>
      <InputProperty name="Input" command="AddInputConnection" clean_command="RemoveAllInputs"
        multiple_input="1">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/><DataType value="vtkHyperTreeGrid"/><DataType value="vtkTable"/></DataTypeDomain>
        <InputArrayDomain name="points" attribute_type="point" optional="1"/>
        <InputArrayDomain name="scalars" attribute_type="any-except-field" number_of_components="1" optional="1"/>
        <Documentation>
          Several members, or one input whose blocks or time steps they are.
        </Documentation>
      </InputProperty>
      <ProxyProperty name="Loss" label="Loss" command="SetLoss">
        <ProxyListDomain name="proxy_list">
          @LossesWithValue@
        </ProxyListDomain>
        <Documentation>
          How two members are compared. Between fields, Sinkhorn's Blur is one cell at least.
        </Documentation>
      </ProxyProperty>
      <IntVectorProperty name="Members" label="Members" command="SetMembers"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Automatic"/>
          <Entry value="1" text="Blocks"/>
          <Entry value="2" text="Time Steps"/>
        </EnumerationDomain>
        <Documentation>
          Several inputs are the members themselves. Of a single one, Automatic takes the time steps if
          it has two or more, and else the blocks.
        </Documentation>
      </IntVectorProperty>
      @LossOptions@
      <StringVectorProperty name="InputCoordinates" label="Input Coordinates" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2" panel_visibility="advanced"
        default_values="2;0;0;0;None" default_values_delimiter=";">
        <ArrayListDomain name="array_list" input_domain_name="points" none_string="None">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          A point array of any dimension to use in place of the positions of every cloud.
        </Documentation>
        <Hints>
          <NoDefault/>
        </Hints>
      </StringVectorProperty>
      <StringVectorProperty name="Density" label="Density" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2"
        default_values="4;0;0;0;None" default_values_delimiter=";">
        <ArrayListDomain name="array_list" input_domain_name="scalars" none_string="None">
          <RequiredProperties><Property name="Input" function="Input"/></RequiredProperties>
        </ArrayListDomain>
        <Documentation>A point or a cell array. With none, the members are clouds.</Documentation>
        <Hints>
          <NoDefault/>
        </Hints>
      </StringVectorProperty>
      @FieldOptions@
      <StringVectorProperty name="Mask" label="Mask" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2" panel_visibility="advanced"
        default_values="5;0;0;0;None" default_values_delimiter=";">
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
      <OutputPort index="0" name="Distances"/>
      <OutputPort index="1" name="Matrix"/>
      <OutputPort index="2" name="Results"/>
      <Hints>
        <ShowInMenu category="MongeKit Compare" icon=":/MongeKit/DistanceMatrix.svg"/>
        <View type="None" port="0"/>
        <PipelineIcon name="SpreadSheetView" port="0"/>
        <View type="None" port="2"/>
        <PipelineIcon name="SpreadSheetView" port="2"/>
        <FirstLook output="Results">
          <Show output="Matrix"><Color array="Distance" scale="Spread"/></Show>
          <Number output="Distances" count="Rows" label="Members"/>
          <Number array="Members" label="Taken from"/>
          <Number array="Entries" label="Entries"/>
          <Number array="Converged" label="Converged" format="Alarm"/>
          <Table output="Distances" label="Distances"/>
        </FirstLook>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
