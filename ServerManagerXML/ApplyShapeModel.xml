<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="ApplyShapeModel" label="Apply Shape Model" class="vtkMongeApplyShapeModel">
      <Documentation short_help="Reopens a saved shape model, and fits it to new specimens.">
        It has the outputs of Shape Model, and never changes the model. Fitted Meshes, Specimens,
        Landmarks and any test are about the new specimens if there are any, and else about the
        model's own, which are not fitted again. The model's landmarks are carried, unless
        ReferenceShape names others.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection" port_index="0">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/></DataTypeDomain>
        <Documentation>The output Mean of Shape Model, or a file that was saved from it.</Documentation>
      </InputProperty>
      <InputProperty name="Specimens" command="SetInputConnection" port_index="1">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/><DataType value="vtkCompositeDataSet"/></DataTypeDomain>
        <Documentation>Optional: a mesh, or a block for each of several, in any pose.</Documentation>
        <Hints><Optional/></Hints>
      </InputProperty>
      <IntVectorProperty name="AllowReflection" label="Allow Reflection" command="SetAllowReflection"
        number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Lets a new specimen be mirrored, on clear evidence.</Documentation>
      </IntVectorProperty>
      @ModelOptions@
      @Threads@
      @InputTime@
      @TimeSteps@
      <OutputPort index="0" name="Mean"/>
      <OutputPort index="1" name="Fitted Meshes"/>
      <OutputPort index="2" name="Specimens"/>
      <OutputPort index="3" name="Landmarks"/>
      <OutputPort index="4" name="Mode"/>
      <OutputPort index="5" name="Modes"/>
      <OutputPort index="6" name="Summary"/>
      <Hints>
        <ShowInMenu category="MongeKit Shapes" icon=":/MongeKit/ApplyShapeModel.svg"/>
        <View type="None" port="1"/>
        <View type="None" port="2"/>
        <View type="None" port="3"/>
        <View type="None" port="4"/>
        <View type="None" port="5"/>
        <View type="None" port="6"/>
        <PipelineIcon name="SpreadSheetView" port="2"/>
        <PipelineIcon name="SpreadSheetView" port="3"/>
        <PipelineIcon name="SpreadSheetView" port="5"/>
        <PipelineIcon name="SpreadSheetView" port="6"/>
        @ModelLook@
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
