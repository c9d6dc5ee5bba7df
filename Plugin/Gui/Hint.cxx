// SPDX-License-Identifier: BSD-3-Clause
#include "Hint.h"

#include "pqOutputPort.h"
#include "pqPipelineFilter.h"
#include "vtkDataObject.h"
#include "vtkPVDataInformation.h"
#include "vtkPVXMLElement.h"

namespace monge
{
QString Hint::Tag() const
{
  return this->Element->GetName();
}

QString Hint::operator[](const char* name) const
{
  return this->Element->GetAttributeOrEmpty(name);
}

QList<Hint> Hint::Children(const QString& tag) const
{
  QList<Hint> children;
  for (unsigned k = 0; *this && k < this->Element->GetNumberOfNestedElements(); ++k)
  {
    if (const Hint child{ this->Source, this->Element->GetNestedElement(k) };
        tag.isEmpty() || child.Tag() == tag)
    {
      children.append(child);
    }
  }
  return children;
}

pqOutputPort* Hint::Output() const
{
  if (const QString name = (*this)["output"]; !name.isEmpty())
  {
    return this->Source->getOutputPort(name);
  }
  return this->Tag() == "FirstLook" ? this->Source->getOutputPort(0)
                                    : Hint{ this->Source, this->Element->GetParent() }.Output();
}

QList<pqOutputPort*> Hint::Inputs() const
{
  return qobject_cast<pqPipelineFilter*>(this->Source)->getInputs((*this)["input"]);
}

Hint FirstLookOf(pqPipelineSource* source)
{
  vtkPVXMLElement* hints = source != nullptr ? source->getHints() : nullptr;
  return { source, hints != nullptr ? hints->FindNestedElementByName("FirstLook") : nullptr };
}

vtkPVArrayInformation* FindResult(pqOutputPort* port, const QString& name)
{
  vtkPVDataInformation* data = port->getDataInformation();
  vtkPVArrayInformation* column =
    data->GetArrayInformation(qUtf8Printable(name), vtkDataObject::ROW);
  return column != nullptr ? column
                           : data->GetArrayInformation(qUtf8Printable(name), vtkDataObject::FIELD);
}
}
