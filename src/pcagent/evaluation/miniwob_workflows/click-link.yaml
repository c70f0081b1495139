format: 1
task: Click on the link "{name}".
params: {name: {}}
steps:
  - {click: {name: "{name}"}, commits: true}
