format: 1
task: Enter the value of {key} into the text field and press Submit.
params: {key: {}}
steps:
  - {read: {role: cell, label: "{key}"}, as: value}
  - {fill: {role: field}, text: "{value}"}
  - {click: {role: button, name: Submit}, commits: true}
