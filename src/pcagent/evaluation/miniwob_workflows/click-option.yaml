format: 1
task: Select {name} and click Submit.
params: {name: {}}
steps:
  - tick: {role: radio, name: "{name}"}
  - {click: {role: button, name: Submit}, commits: true}
