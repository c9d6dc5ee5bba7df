// SPDX-License-Identifier: BSD-3-Clause
#include "Error.h"
#include "Formats/Completeness.h"

#include "vtkBase64Utilities.h"
#include "vtkXMLDataElement.h"
#include "vtkXMLDataParser.h"

#include <algorithm>
#include <array>

namespace monge
{
namespace
{
std::string_view Attribute(vtkXMLDataElement* element, const char* name)
{
  const char* value = element != nullptr ? element->GetAttribute(name) : nullptr;
  return value != nullptr ? value : "";
}

/// The first word of a compressed array, which is its number of blocks.
double BlockCount(vtkXMLDataElement* root, std::string_view data, bool raw)
{
  std::array<unsigned char, 9> word{};
  const auto* start = reinterpret_cast<const unsigned char*>(data.data());
  if (raw)
  {
    std::copy_n(start, std::min(word.size(), data.size()), word.begin());
  }
  else
  {
    vtkBase64Utilities::DecodeSafely(start, data.size(), word.data(), word.size());
  }
  const int size = Attribute(root, "header_type") == "UInt64" ? 8 : 4;
  const bool big = Attribute(root, "byte_order") == "BigEndian";
  double count = 0;
  for (int k = 0; k < size; ++k)
  {
    count = 256 * count + word[big ? k : size - 1 - k];
  }
  return count;
}
}

void CheckVtp(vtkXMLDataParser* parsed, std::string_view bytes)
{
  vtkXMLDataElement* root = parsed->GetRootElement();
  const bool compressed = !Attribute(root, "compressor").empty();
  const bool raw = Attribute(root->FindNestedElementWithName("AppendedData"), "encoding") == "raw";
  const auto size = static_cast<double>(bytes.size());
  const double mostItems = compressed ? 1000 * size : size;

  for (std::vector<vtkXMLDataElement*> waiting{ root }; !waiting.empty();)
  {
    vtkXMLDataElement* element = waiting.back();
    waiting.pop_back();
    for (int k = 0; k < element->GetNumberOfNestedElements(); ++k)
    {
      waiting.push_back(element->GetNestedElement(k));
    }
    for (int k = 0; k < element->GetNumberOfAttributes(); ++k)
    {
      const std::string_view name = element->GetAttributeName(k);
      double count = 0;
      if (name.rfind("NumberOf", 0) == 0 && element->GetScalarAttribute(name.data(), count) != 0 &&
        (count < 0 || count > mostItems))
      {
        throw InvalidInput("it is truncated: it is too short for its ", name);
      }
    }

    double blocks = 0;
    if (compressed && Attribute(element, "format") == "appended")
    {
      long long offset = 0;
      element->GetScalarAttribute("offset", offset);
      const std::size_t at = static_cast<std::size_t>(offset) + parsed->GetAppendedDataPosition();
      blocks = BlockCount(root, bytes.substr(std::min(at, bytes.size())), raw);
    }
    else if (compressed && Attribute(element, "format") == "binary")
    {
      const std::size_t at =
        bytes.find_first_not_of("> \t\r\n", bytes.find('>', element->GetXMLByteIndex()));
      blocks = BlockCount(root, bytes.substr(std::min(at, bytes.size())), false);
    }
    if (blocks > size)
    {
      throw InvalidInput("it is truncated: it is too short for the blocks of an array");
    }
  }
}
}
