<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="ShapeSpace" label="Shape Space" class="vtkMongeShapeSpace">
      <Documentation short_help="Shows each shape as a point, by several methods side by side, with clusters and scores.">
        The methods are the raw distance, its diffusion map and, given a bundle, the three base
        maps. Each gives distances between the shapes. Those are clustered by the method of Ward,
        and drawn by classical scaling. The output Points has a point for each shape and method,
        with Method, Cluster, Coordinates, and the name and labels of the shape. Scores rates each
        method against each column of labels, by leave-one-out accuracy and the adjusted Rand index.
        Specimens has a small copy of each shape at its point of the first method, if Shapes is
        given.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection" port_index="0">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkTable"/></DataTypeDomain>
        <Documentation>
          A table of distances, with any labels as columns of text: the output Table of Match Shapes.
        </Documentation>
      </InputProperty>
      <InputProperty name="Bundle" command="SetInputConnection" port_index="1">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/></DataTypeDomain>
        <Documentation>Optional: the output Bundle of Match Shapes, for the base maps.</Documentation>
        <Hints><Optional/></Hints>
      </InputProperty>
      <InputProperty name="Shapes" command="SetInputConnection" port_index="2">
        <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
        <DataTypeDomain name="input_type"><DataType value="vtkCompositeDataSet"/></DataTypeDomain>
        <Documentation>
          Optional: the output Shapes of Match Shapes, to draw at the points.
        </Documentation>
        <Hints><Optional/></Hints>
      </InputProperty>
      <IntVectorProperty name="NumberOfClusters" label="Number Of Clusters" command="SetNumberOfClusters"
        number_of_elements="1" default_values="0">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>
          With 0, each method stops where joining two more clusters would cost most.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="NumberOfEigenvectors" label="Number Of Eigenvectors" command="SetNumberOfEigenvectors"
        number_of_elements="1" default_values="32" panel_visibility="advanced">
        <IntRangeDomain name="range" min="1" max="200"/>
        <Documentation>
          The eigenvectors that the diffusion map and the Frobenius and Spectral base maps take
          their distances from.
        </Documentation>
      </IntVectorProperty>
      @InvalidPoints@
      @Device@
      @Threads@
      <OutputPort index="0" name="Points"/>
      <OutputPort index="1" name="Scores"/>
      <OutputPort index="2" name="Specimens"/>
      <Hints>
        <ShowInMenu category="MongeKit Shapes" icon=":/MongeKit/ShapeSpace.svg"/>
        <View type="None" port="2"/>
        <PipelineIcon name="SpreadSheetView" port="1"/>
        <FirstLook>
          <Show output="Points"><Color array="Cluster" scale="Labels"/></Show>
          <Number array="NumberOfClusters" label="Clusters"/>
          <Number output="Scores" array="Accuracy" label="Accuracy" format="Share"/>
          <Number array="Converged" label="Converged" format="Alarm"/>
          <Table output="Scores" label="Scores"/>
        </FirstLook>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
