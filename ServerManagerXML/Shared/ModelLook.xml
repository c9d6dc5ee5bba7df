<FirstLook>
  <Show output="Mean">
    <Color array="EffectOutward" scale="Signed"/>
    <Color array="Variation" scale="Spread"/>
  </Show>
  <Number array="ModelledSpecimens" label="Specimens"/>
  <Number array="RmsVariation" label="RMS variation"/>
  <Number array="WorstFitScore" label="Worst fit" format="Share"/>
  <Number array="LandmarkError" label="Landmark error"/>
  <Number array="EffectRSquared" label="Variance of the effect" format="Share"/>
  <Number array="EffectP" label="p of the effect"/>
  <Number array="Converged" label="Converged" format="Alarm"/>
  <Play label="Play the mode">
    <Show output="Mode"><Color array="ModeOutward" scale="Signed"/></Show>
  </Play>
  <Scene label="Mean">
    <Show output="Mean">
      <Color array="EffectOutward" scale="Signed"/>
      <Color array="Variation" scale="Spread"/>
    </Show>
  </Scene>
  <Chart output="Modes" x="Mode" y="Share" label="Chart the modes"/>
  <Table output="Specimens" label="Specimens"/>
</FirstLook>
