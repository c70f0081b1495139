format: 1
task: Enter "{text}" into the text field and press Submit.
params: {text: {}}
steps:
  - {fill: {role: field}, text: "{text}"}
  - {click: {role: button, name: Submit}, commits: true}
