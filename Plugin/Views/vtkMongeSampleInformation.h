// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeSampleInformation
 * @brief Brings a sample of an array's finite values from all ranks to the client, which takes
 * quantiles of it.
 */

#ifndef vtkMongeSampleInformation_h
#define vtkMongeSampleInformation_h

#include "vtkMongeViewsModule.h" // For the export macro
#include "vtkPVInformation.h"

#include <string> // For the array's name
#include <vector> // For the sample

class VTKMONGEVIEWS_EXPORT vtkMongeSampleInformation : public vtkPVInformation
{
public:
  static vtkMongeSampleInformation* New();
  vtkTypeMacro(vtkMongeSampleInformation, vtkPVInformation);

  /// An array of an output port, with one component. The association is vtkDataObject's.
  void SetArray(int port, int association, const char* name);

#ifndef __VTK_WRAP__
  struct Draw
  {
    double Value;
    double Weight; ///< How many of the array's values it stands for.
  };
  const std::vector<Draw>& GetDraws() const
  {
    return this->Draws;
  }
#endif

  void CopyFromObject(vtkObject* object) override;
  void AddInformation(vtkPVInformation* other) override;
  void CopyToStream(vtkClientServerStream* stream) override;
  void CopyFromStream(const vtkClientServerStream* stream) override;
  void CopyParametersToStream(vtkMultiProcessStream& stream) override;
  void CopyParametersFromStream(vtkMultiProcessStream& stream) override;

  vtkMongeSampleInformation(const vtkMongeSampleInformation&) = delete;
  void operator=(const vtkMongeSampleInformation&) = delete;

protected:
  vtkMongeSampleInformation() = default;
  ~vtkMongeSampleInformation() override = default;

private:
  int Port = 0;
  int Association = 0;
  std::string Name;
#ifndef __VTK_WRAP__
  std::vector<Draw> Draws;
#endif
};

#endif
