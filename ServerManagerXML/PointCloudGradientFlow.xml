<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="PointCloudGradientFlow" label="Point Cloud Gradient Flow" class="vtkMongeGradientFlow">
      <Documentation short_help="Moves one cloud towards another, down the gradient of a loss.">
        The flow is a time series: each step adds TimeStep times the velocity to the points. Frames
        are computed when they are first asked for; with no time asked for, the last is given. The
        output Points is the moving input, with the point arrays Velocity and Speed and the field
        Loss. The output Loss is a table of the loss so far, and Trajectories holds the paths of the
        points so far.
      </Documentation>
      @InputAndTarget@
      <ProxyProperty name="Loss" label="Loss" command="SetLoss">
        <ProxyListDomain name="proxy_list">
          @LossesWithVelocity@
        </ProxyListDomain>
        <Documentation>How the clouds are compared.</Documentation>
      </ProxyProperty>
      <DoubleVectorProperty name="TimeStep" label="Time Step" command="SetTimeStep"
        number_of_elements="1" default_values="0.05">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>
          The time between frames. With a transport loss, a step of 1 goes the whole way.
        </Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="Duration" label="Duration" command="SetDuration"
        number_of_elements="1" default_values="5">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>The time of the last frame.</Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="SmoothingWidth" label="Smoothing Width" command="SetSmoothingWidth"
        number_of_elements="1" default_values="0">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>
          Averages the velocity over about this length, in the unit that Lengths chooses, so that a mesh
          flows without tearing. With 0, each point goes its own way.
        </Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="AdaptiveStep" label="Adaptive Step" command="SetAdaptiveStep"
        number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>
          Shortens the steps of points that would overshoot, so that the loss does not rise. Those
          points then lag behind the time.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="NumberOfTrajectories" label="Number Of Trajectories" command="SetNumberOfTrajectories"
        number_of_elements="1" default_values="1000" panel_visibility="advanced">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>
          The most paths to draw. They are spread evenly over the points.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="CacheSize" label="Cache Size" command="SetCacheSize"
        number_of_elements="1" default_values="1024" panel_visibility="advanced">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>
          The megabytes of frames to keep, on each rank. Others are computed again when they are
          needed.
        </Documentation>
      </IntVectorProperty>
      @LossOptions@
      @TargetOptions@
      @Coordinates@
      @InvalidPoints@
      @Device@
      @Threads@
      @InputTime@
      @TimeSteps@
      <OutputPort index="0" name="Points"/>
      <OutputPort index="1" name="Loss"/>
      <OutputPort index="2" name="Trajectories"/>
      <Hints>
        <ShowInMenu category="MongeKit Move" icon=":/MongeKit/PointCloudGradientFlow.svg"/>
        <!-- Inputs stay in sight, unless they are opaque surfaces that would cover the result. -->
        <Visibility replace_input="2"/>
        <View type="None" port="1"/>
        <View type="None" port="2"/>
        <PipelineIcon name="XYChartView" port="1"/>
        <FirstLook>
          <Show output="Points"><Color array="Speed" scale="Spread"/></Show>
          <Context input="Target"/>
          <Number array="Loss" label="Loss"/>
          <Number array="LossDistance" label="Loss as a length"/>
          <Number array="Converged" label="Converged" format="Alarm"/>
          <Play label="Play"/>
          <Chart output="Loss" x="Time" y="Loss" label="Chart the loss"/>
        </FirstLook>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
