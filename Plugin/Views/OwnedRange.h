// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Tells a color range that MongeKit has set from one that the user has.

#include "vtkSMPropertyHelper.h"
#include "vtkSMProxy.h"
#include "vtkVariant.h"

#include <string>
#include <vector>

namespace monge
{
/// The annotation of the color map that holds the range which was last set here.
inline constexpr const char* OwnRange = "MongeKit::Range";

/// Of AutomaticRescaleRangeMode.
inline constexpr int NeverRescale = -1;

inline std::string RangeText(vtkSMProxy* colors)
{
  // Each point is a value and three colors.
  const std::vector<double> points = vtkSMPropertyHelper(colors, "RGBPoints").GetDoubleArray();
  return points.size() < 8
    ? ""
    : vtkVariant(points[0]).ToString() + " " + vtkVariant(points[points.size() - 4]).ToString();
}

inline bool IsLocked(vtkSMProxy* colors)
{
  return vtkSMPropertyHelper(colors, "AutomaticRescaleRangeMode").GetAsInt() == NeverRescale;
}

/// Whether the user has left the range as ParaView or MongeKit set it.
inline bool MayRescale(vtkSMProxy* colors)
{
  const char* own = colors->GetAnnotation(OwnRange);
  const std::string range = RangeText(colors);
  return !range.empty() && (own != nullptr ? range == own : !IsLocked(colors));
}

/// Keeps ParaView from growing the present range, and notes that it is not the user's.
inline void ClaimRange(vtkSMProxy* colors)
{
  vtkSMPropertyHelper(colors, "AutomaticRescaleRangeMode").Set(NeverRescale);
  colors->SetAnnotation(OwnRange, RangeText(colors).c_str());
  colors->UpdateVTKObjects();
}
}
