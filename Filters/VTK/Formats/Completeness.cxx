// SPDX-License-Identifier: BSD-3-Clause
#include "Formats/Completeness.h"

#include "Formats/Files.h"
#include "Formats/Words.h"

#include <algorithm>
#include <map>
#include <vector>

namespace monge
{
namespace
{
struct Property
{
  std::size_t CountBytes; ///< 0 unless it is a list.
  std::size_t ValueBytes;
};

struct Element
{
  std::string Name;
  std::uint64_t Count;
  std::vector<Property> Properties;
};

std::size_t PlyTypeBytes(std::string_view type)
{
  static const std::map<std::string_view, std::size_t> sizes{ { "char", 1 }, { "uchar", 1 },
    { "int8", 1 }, { "uint8", 1 }, { "short", 2 }, { "ushort", 2 }, { "int16", 2 }, { "uint16", 2 },
    { "int", 4 }, { "uint", 4 }, { "int32", 4 }, { "uint32", 4 }, { "float", 4 }, { "float32", 4 },
    { "double", 8 }, { "float64", 8 } };
  if (sizes.count(type) == 0)
  {
    throw InvalidInput("its header has a property of an unknown type");
  }
  return sizes.at(type);
}

std::uint64_t Unsigned(std::string_view bytes, bool bigEndian)
{
  std::uint64_t value = 0;
  for (std::size_t k = 0; k < bytes.size(); ++k)
  {
    value = value << 8 | static_cast<unsigned char>(bytes[bigEndian ? k : bytes.size() - 1 - k]);
  }
  return value;
}

bool SkipTextItem(const Element& element, Words& words)
{
  if (!words.NextLine())
  {
    return false;
  }
  for (const Property& property : element.Properties)
  {
    for (auto count = property.CountBytes > 0 ? words.Number<std::uint32_t>() : 1; count > 0;
         --count)
    {
      words.Number<double>();
    }
  }
  return true;
}

bool SkipBinaryItem(const Element& element, bool bigEndian, std::string_view& body)
{
  for (const Property& property : element.Properties)
  {
    const std::uint64_t count =
      property.CountBytes > 0 ? Unsigned(body.substr(0, property.CountBytes), bigEndian) : 1;
    if (count > body.size() || property.CountBytes + count * property.ValueBytes > body.size())
    {
      return false;
    }
    body.remove_prefix(property.CountBytes + count * property.ValueBytes);
  }
  return true;
}
}

void CheckPly(const std::string& bytes)
{
  Words words(bytes);
  if (!words.NextLine() || words.Word() != "ply")
  {
    throw InvalidInput("it is not a PLY file");
  }
  std::string_view format;
  std::vector<Element> elements;
  for (std::string_view keyword; keyword != "end_header";)
  {
    if (!words.NextLine())
    {
      throw InvalidInput("it is truncated in its header");
    }
    keyword = words.Word();
    if (keyword == "format")
    {
      format = words.Word();
    }
    else if (keyword == "element")
    {
      elements.push_back({ std::string(words.Word()), words.Number<std::uint64_t>(), {} });
    }
    else if (keyword == "property")
    {
      const std::string_view type = words.Word();
      const Property property = type == "list"
        ? Property{ PlyTypeBytes(words.Word()), PlyTypeBytes(words.Word()) }
        : Property{ 0, PlyTypeBytes(type) };
      if (elements.empty() || words.AtEndOfLine())
      {
        throw InvalidInput("its header has a property with no element or no name");
      }
      elements.back().Properties.push_back(property);
    }
  }
  if (format != "ascii" && format != "binary_little_endian" && format != "binary_big_endian")
  {
    throw InvalidInput("its header names no known format");
  }

  std::string_view body = words.LaterLines();
  for (const Element& element : elements)
  {
    for (std::uint64_t k = 0; k < element.Count; ++k)
    {
      if (element.Properties.empty() ||
        !(format == "ascii" ? SkipTextItem(element, words)
                            : SkipBinaryItem(element, format == "binary_big_endian", body)))
      {
        throw InvalidInput(
          "it is truncated: it ends after ", k, " of the ", element.Count, " items of an element");
      }
    }
  }
}

void CheckStl(const std::string& bytes)
{
  constexpr std::size_t header = 84;
  constexpr std::size_t triangle = 50;
  const std::uint64_t count =
    bytes.size() >= header ? Unsigned(std::string_view(bytes).substr(header - 4, 4), false) : 1;
  const bool text = bytes.find('\0') == std::string::npos;
  if (text ? Lower(bytes.substr(bytes.size() - std::min<std::size_t>(bytes.size(), 1000)))
               .find("endsolid") == std::string::npos
           : bytes.size() < header + triangle * count)
  {
    throw InvalidInput("it is truncated");
  }
}

void CheckLegacyVtk(const std::string& bytes)
{
  const bool text = Lower(bytes.substr(0, 1024)).find("\nbinary") == std::string::npos;
  std::uint64_t owed = 0; // Numbers that the last keyword has promised.
  std::uint64_t counts[2] = {};
  for (Words words(bytes); words.NextLine();)
  {
    const std::string_view keyword = words.Word();
    if (keyword == "OFFSETS" || keyword == "CONNECTIVITY")
    {
      owed = counts[keyword == "OFFSETS" ? 0 : 1];
    }
    else if (keyword == "POINTS" || keyword == "POLYGONS" || keyword == "CELLS" ||
      keyword == "LINES" || keyword == "VERTICES" || keyword == "TRIANGLE_STRIPS")
    {
      if (text && owed > 0)
      {
        break;
      }
      counts[0] = words.Number<std::uint32_t>();
      owed = counts[1] = keyword == "POINTS" ? 3 * counts[0] : words.Number<std::uint32_t>();
    }
    else
    {
      for (std::string_view word = keyword; !word.empty() && owed > 0; word = words.Word())
      {
        --owed;
      }
      continue;
    }
    if (std::max(counts[0], (text ? 1 : 4) * owed) > words.LaterLines().size())
    {
      throw InvalidInput("it is truncated: it is too short for its ", keyword);
    }
  }
  if (text && owed > 0)
  {
    throw InvalidInput("it is truncated: ", owed, " numbers are missing");
  }
}
}
