// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// VTK's readers trust a header's counts, and some crash or give part of a mesh if the file ends
// early. These checks come first. They throw InvalidInput, with the reason.

#include <string>

namespace monge
{
void CheckPly(const std::string& bytes);
void CheckStl(const std::string& bytes);
void CheckLegacyVtk(const std::string& bytes);
}
