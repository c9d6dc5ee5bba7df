<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="PointCloudDistance" label="Point Cloud Distance" class="vtkMongeDistance">
      <Documentation short_help="Measures how far one cloud is from another.">
        The output Points is the input, with the field Loss and two point arrays: Velocity, which is
        minus the gradient of the loss over the weight of the point, and Distance, to the nearest
        point of the target. Results is a table of the scalar results, with the mean, RMS, largest
        and percentile distance each way. It follows inputs that vary in time.
      </Documentation>
      @InputAndTarget@
      <ProxyProperty name="Loss" label="Loss" command="SetLoss">
        <ProxyListDomain name="proxy_list">
          @LossesWithValue@
        </ProxyListDomain>
        <Documentation>How the clouds are compared.</Documentation>
      </ProxyProperty>
      <DoubleVectorProperty name="DistancePercentile" label="Distance Percentile" command="SetDistancePercentile"
        number_of_elements="1" default_values="95" panel_visibility="advanced">
        <DoubleRangeDomain name="range" min="0" max="100"/>
        <Documentation>
          The weighted percentile of the distances that is reported as PercentileDistance.
        </Documentation>
      </DoubleVectorProperty>
      @LossOptions@
      @TargetOptions@
      @Coordinates@
      @InvalidPoints@
      @Device@
      @Threads@
      @TimeSteps@
      <OutputPort index="0" name="Points"/>
      <OutputPort index="1" name="Results"/>
      <Hints>
        <ShowInMenu category="MongeKit Compare" icon=":/MongeKit/PointCloudDistance.svg"/>
        <PipelineIcon name="SpreadSheetView" port="1"/>
        <FirstLook>
          <Show output="Points"><Color array="Distance" scale="Spread"/></Show>
          <Context input="Target"/>
          <Number array="Loss" label="Loss"/>
          <Number array="LossDistance" label="Loss as a length"/>
          <Number array="RmsDistance" label="RMS distance"/>
          <Number array="MaximumDistance" label="Largest distance"/>
          <Number array="Converged" label="Converged" format="Alarm"/>
          <Table output="Results" label="All results"/>
        </FirstLook>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
