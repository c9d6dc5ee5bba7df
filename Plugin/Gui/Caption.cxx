// SPDX-License-Identifier: BSD-3-Clause
#include "Caption.h"

#include "Actions.h"
#include "Layout.h"

#include "pqActiveObjects.h"
#include "pqOutputPort.h"
#include "pqPipelineSource.h"
#include "pqView.h"
#include "vtkPVArrayInformation.h"
#include "vtkPVDataInformation.h"

#include <QBoxLayout>
#include <QGridLayout>
#include <QLabel>
#include <QMap>
#include <QPushButton>

#include <algorithm>
#include <cmath>

namespace monge
{
namespace
{
constexpr int Inset = 8;
constexpr int ButtonsInARow = 2;
constexpr int Digits = 4;
constexpr const char* Style = R"(
  #MongeKitCaption { background: rgba(20, 22, 30, 200); border-radius: 5px; }
  QLabel { color: white; background: none; }
  QPushButton { color: white; background: #3d6ea5; border: none; border-radius: 3px; padding: 3px 8px; }
  QPushButton:hover { background: #5588c2; }
  QPushButton:disabled { background: #555a66; })";

QString Format(double value, const QString& format)
{
  if (format == "Share")
  {
    return QString::number(100 * value, 'f', 1) + "%";
  }
  if (format == "Flag" || format == "Alarm")
  {
    return value != 0 ? "yes" : "<span style='color: #ffb347'>no</span>";
  }
  constexpr double largestCount = 1e12;
  const bool isCount = value == std::round(value) && std::abs(value) < largestCount;
  return isCount ? QString::number(value, 'f', 0) : QString::number(value, 'g', Digits);
}

/// No text if the filter has not given it.
QString ValueOf(const Hint& number)
{
  vtkPVDataInformation* data = number.Output()->getDataInformation();
  if (const QString count = number["count"]; !count.isEmpty())
  {
    const QMap<QString, vtkTypeInt64> counts{ { "Blocks", data->GetNumberOfDataSets() },
      { "Cells", data->GetNumberOfCells() }, { "Points", data->GetNumberOfPoints() },
      { "Rows", data->GetNumberOfRows() } };
    return QString::number(counts[count]);
  }
  vtkPVArrayInformation* array = FindResult(number.Output(), number["array"]);
  if (array == nullptr)
  {
    return {};
  }
  if (array->GetNumberOfStringValues() > 0)
  {
    return QString(array->GetStringValue(0)).toHtmlEscaped();
  }
  const double* range = array->GetComponentRange(0);
  const QString format = number["format"];
  if (range[0] > range[1] || (format == "Alarm" && range[0] != 0))
  {
    return {};
  }
  const QString low = Format(range[0], format);
  return range[0] == range[1] || format == "Alarm" ? low : low + " to " + Format(range[1], format);
}

QString TableOf(const Hint& look)
{
  QString rows;
  for (const Hint& number : look.Children("Number"))
  {
    if (const QString value = ValueOf(number); !value.isEmpty())
    {
      rows +=
        QString("<tr><td>%1&nbsp;&nbsp;</td><td><b>%2</b></td></tr>").arg(number["label"], value);
    }
  }
  return rows.isEmpty() ? rows : "<table>" + rows + "</table>";
}

QList<Hint> ActionsOf(const Hint& look)
{
  QList<Hint> actions;
  std::ranges::copy_if(look.Children(), std::back_inserter(actions), IsAction);
  return actions;
}

Hint Selected()
{
  return FirstLookOf(pqActiveObjects::instance().activeSource());
}
}

Caption::Caption(pqView* view)
  : QFrame(view->widget())
  , View(view)
  , Title(new QLabel(this))
  , Numbers(new QLabel(this))
  , Grid(new QGridLayout)
{
  this->setObjectName("MongeKitCaption");
  this->setStyleSheet(Style);
  this->Title->setObjectName("Title");
  this->Title->setTextFormat(Qt::PlainText);
  this->Numbers->setObjectName("Numbers");
  this->Numbers->setTextInteractionFlags(Qt::TextSelectableByMouse);
  auto* column = new QVBoxLayout(this);
  column->setSizeConstraint(QLayout::SetFixedSize);
  column->addWidget(this->Title);
  column->addWidget(this->Numbers);
  column->addLayout(this->Grid);
  this->move(Inset, Inset);
  this->hide();
}

QPushButton* Caption::Button(int index)
{
  if (index == this->Buttons.size())
  {
    auto* button = new QPushButton(this);
    button->setObjectName(QString("Button%1").arg(index));
    button->setFocusPolicy(Qt::NoFocus);
    this->Grid->addWidget(button, index / ButtonsInARow, index % ButtonsInARow);
    this->Buttons.append(button);
    connect(button, &QPushButton::clicked, this,
      [self = QPointer(this), index]
      {
        if (const Hint action = ActionsOf(Selected()).value(index))
        {
          // Events are handled while it plays, and one may close the view.
          self->IsActing = true;
          Act(action, self->View);
        }
        if (self)
        {
          self->IsActing = false;
          self->Refresh();
        }
      });
  }
  return this->Buttons[index];
}

void Caption::Refresh()
{
  const Hint look = Selected();
  const auto anyVisible = [this](const QList<pqOutputPort*>& ports) {
    return std::ranges::any_of(ports, [this](auto* port) { return IsVisible(port, this->View); });
  };
  QString title;
  QString numbers;
  QList<Hint> actions;
  if (look && this->View && anyVisible(look.Source->getOutputPorts()))
  {
    numbers = TableOf(look);
    actions = ActionsOf(look);
    title = numbers.isEmpty() && actions.isEmpty() ? "" : look.Source->getSMName();
  }
  else if (const Hint beside = look.Children("Beside").value(0);
           beside && this->View && IsBeside(this->View) && anyVisible(beside.Inputs()))
  {
    title = beside["input"] + ": " + beside.Inputs()[0]->getSource()->getSMName();
  }
  this->Title->setText(title);
  this->Numbers->setText(numbers);
  this->Numbers->setVisible(!numbers.isEmpty());
  for (int k = 0; k < std::max(actions.size(), this->Buttons.size()); ++k)
  {
    QPushButton* button = this->Button(k);
    button->setText(k < actions.size() ? actions[k]["label"] : "");
    button->setEnabled(!this->IsActing);
    button->setVisible(k < actions.size());
  }
  this->setVisible(!title.isEmpty());
  this->raise();
}
}
