format: 1
task: Click on the "{name}" button.
params: {name: {}}
steps:
  - {click: {role: button, name: "{name}"}, commits: true}
