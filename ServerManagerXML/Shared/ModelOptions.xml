<StringVectorProperty name="LandmarksFile" label="Landmarks File" command="SetLandmarksFile"
  number_of_elements="1" default_values="">
  <FileListDomain name="files"/>
  <Documentation>
    Optional landmarks: a CSV table with the columns name, landmark, x, y and z, a TPS file, or a
    folder of Slicer's .mrk.json or .fcsv files, for which one of them may stand.
  </Documentation>
  <Hints>
    <FileChooser extensions="csv tsv txt tps TPS json fcsv" file_description="Landmarks"/>
  </Hints>
</StringVectorProperty>
<StringVectorProperty name="ReferenceShape" label="Reference Shape" command="SetReferenceShape"
  number_of_elements="1" default_values="">
  <Documentation>
    The specimen whose landmarks are carried to all. With no name, the first in the file. For a
    consensus, give several names with commas between them, or * for all that have landmarks.
  </Documentation>
</StringVectorProperty>
<IntVectorProperty name="Mode" label="Mode" command="SetMode"
  number_of_elements="1" default_values="1">
  <IntRangeDomain name="range" min="1"/>
  <Documentation>The mode that the output Mode plays.</Documentation>
</IntVectorProperty>
<DoubleVectorProperty name="StandardDeviations" label="Standard Deviations" command="SetStandardDeviations"
  number_of_elements="1" default_values="3" panel_visibility="advanced">
  <DoubleRangeDomain name="range" min="0"/>
  <Documentation>Time runs from minus to plus so many standard deviations of the mode.</Documentation>
</DoubleVectorProperty>
<IntVectorProperty name="NumberOfFrames" label="Number Of Frames" command="SetNumberOfFrames"
  number_of_elements="1" default_values="25" panel_visibility="advanced">
  <IntRangeDomain name="range" min="2"/>
  <Documentation>The frames of the mode.</Documentation>
</IntVectorProperty>
<StringVectorProperty name="Effect" label="Effect" command="SetEffect"
  number_of_elements="1" default_values="">
  <Documentation>
    A label whose effect on shape is tested by permutations, or Size for allometry.
  </Documentation>
</StringVectorProperty>
<StringVectorProperty name="Covariates" label="Covariates" command="SetCovariates"
  number_of_elements="1" default_values="">
  <Documentation>Labels, or Size, that the test holds fixed, with commas between them.</Documentation>
</StringVectorProperty>
<IntVectorProperty name="NumbersAreGroups" label="Numbers Are Groups" command="SetNumbersAreGroups"
  number_of_elements="1" default_values="0" panel_visibility="advanced">
  <BooleanDomain name="bool"/>
  <Documentation>
    Takes labels that are all numbers as the names of groups. If off, they are amounts.
  </Documentation>
</IntVectorProperty>
<IntVectorProperty name="NumberOfPermutations" label="Number Of Permutations" command="SetNumberOfPermutations"
  number_of_elements="1" default_values="999" panel_visibility="advanced">
  <IntRangeDomain name="range" min="1"/>
  <Documentation>The least p-value is 1 over one more than this.</Documentation>
</IntVectorProperty>
<IntVectorProperty name="FindBrokenSpecimens" label="Find Broken Specimens" command="SetFindBrokenSpecimens"
  number_of_elements="1" default_values="1" panel_visibility="advanced">
  <BooleanDomain name="bool"/>
  <Documentation>
    Fits a broken specimen only where it has surface, and leaves it out of the statistics. If off, the
    whole mesh is drawn onto it.
  </Documentation>
</IntVectorProperty>
@BadFiles@
@InvalidPoints@
@Device@
