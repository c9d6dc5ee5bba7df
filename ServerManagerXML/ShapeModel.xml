<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="ShapeModel" label="Shape Model" class="vtkMongeShapeModel">
      <Documentation short_help="Fits one mesh to all shapes, and gives their mean, modes, landmarks and tests.">
        It takes Shapes and Bundle from Match Shapes. The output Mean is in the files' units; saved
        as VTP, it holds the whole model. Fitted Meshes is that mesh fitted to each specimen, in its
        file's coordinates. Specimens has a row for each, with the quality of its fit and its
        Scores. Landmarks lists the carried landmarks. Mode plays a mode. Modes has a row for each
        mode, and Summary the scalar results. A change of the landmarks, the labels or the
        statistics does not fit again.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection" port_index="0">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkCompositeDataSet"/></DataTypeDomain>
        <Documentation>The aligned shapes: the output Shapes of Match Shapes.</Documentation>
      </InputProperty>
      <InputProperty name="Bundle" command="SetInputConnection" port_index="1">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/></DataTypeDomain>
        <Documentation>Their bundle: the output Bundle of Match Shapes.</Documentation>
      </InputProperty>
      <IntVectorProperty name="NumberOfVertices" label="Number Of Vertices" command="SetNumberOfVertices"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>
          About so many in the mean. With 0: as many as the TemplateSpecimen has, but from 2,000
          to 20,000.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="UseHorizontalDiffusion" label="Use Horizontal Diffusion" command="SetUseHorizontalDiffusion"
        number_of_elements="1" default_values="1" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>Guides the mesh to each specimen along the bundle's links.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="RemoveSize" label="Remove Size" command="SetRemoveSize"
        number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>
          Scales all specimens to their mean size. If off, size is part of the model.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Symmetry" label="Symmetry" command="SetSymmetry"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Off"/>
          <Entry value="1" text="Measured"/>
          <Entry value="2" text="Symmetric Part"/>
          <Entry value="3" text="Asymmetric Part"/>
        </EnumerationDomain>
        <Documentation>
          For shapes with a plane of symmetry. Measured adds their asymmetric part to the outputs. The
          last two also make the mean, the modes and the test of one part alone.
        </Documentation>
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
        <ShowInMenu category="MongeKit Shapes" icon=":/MongeKit/ShapeModel.svg"/>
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
