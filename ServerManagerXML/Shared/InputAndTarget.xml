<InputProperty name="Input" command="SetInputConnection" port_index="0">
  <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
  <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/></DataTypeDomain>
  <InputArrayDomain name="points" attribute_type="point" optional="1"/>
  <InputArrayDomain name="scalars" attribute_type="point" number_of_components="1" optional="1"/>
  <Documentation>
    The points that are compared or moved. All blocks count as one cloud.
  </Documentation>
</InputProperty>
<InputProperty name="Target" command="SetInputConnection" port_index="1">
  <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
  <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/></DataTypeDomain>
  <InputArrayDomain name="points" attribute_type="point" optional="1"/>
  <InputArrayDomain name="scalars" attribute_type="point" number_of_components="1" optional="1"/>
  <Documentation>The points that stay fixed.</Documentation>
</InputProperty>
