// SPDX-License-Identifier: BSD-3-Clause
/**
 * @class vtkMongeSampleDensity
 * @brief Draws random points from a picture, a surface or a volume.
 *
 * In a picture, dark is dense and transparent is empty. An image volume is sampled by its scalars.
 * Any other data is sampled evenly over its cells of the highest dimension, or by the Density array
 * if one is chosen. The points carry the interpolated point arrays of the input.
 */

#ifndef vtkMongeSampleDensity_h
#define vtkMongeSampleDensity_h

#include "vtkMongeAlgorithm.h"

class VTKMONGEFILTERS_EXPORT vtkMongeSampleDensity : public vtkMongeAlgorithm
{
public:
  static vtkMongeSampleDensity* New();
  vtkTypeMacro(vtkMongeSampleDensity, vtkMongeAlgorithm);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  ///@{
  /// How many points to draw. The default is 1000.
  vtkSetMacro(NumberOfPoints, int);
  vtkGetMacro(NumberOfPoints, int);
  ///@}

  ///@{
  /// The same seed gives the same points. The default is 0.
  vtkSetMacro(Seed, int);
  vtkGetMacro(Seed, int);
  ///@}

  /// An array that the density is proportional to. With none, images use their scalars, and other
  /// data is sampled evenly.
  void SetDensity(const char* name) { this->SetPointArray(0, name); }

  enum ImageValuesChoices
  {
    VALUES_AUTOMATIC,
    VALUES_PICTURE,
    VALUES_DENSITY
  };

  ///@{
  /// How to read a 2-D image. Automatic takes colors and unsigned 8 or 16 bit values as a picture,
  /// in which dark is dense, and other values as the density itself. The default is
  /// VALUES_AUTOMATIC.
  vtkSetClampMacro(ImageValues, int, VALUES_AUTOMATIC, VALUES_DENSITY);
  vtkGetMacro(ImageValues, int);
  ///@}

  ///@{
  /// Makes the longer side of a picture span 0 to 1. If off, the points lie on the picture as it is
  /// shown. The default is true.
  vtkSetMacro(FitPicture, bool);
  vtkGetMacro(FitPicture, bool);
  vtkBooleanMacro(FitPicture, bool);
  ///@}

  vtkMongeSampleDensity(const vtkMongeSampleDensity&) = delete;
  void operator=(const vtkMongeSampleDensity&) = delete;

protected:
  vtkMongeSampleDensity();
  ~vtkMongeSampleDensity() override;

  void Execute(monge::Call& call) override;

private:
  int NumberOfPoints = 1000;
  int Seed = 0;
  int ImageValues = VALUES_AUTOMATIC;
  bool FitPicture = true;
};

#endif
