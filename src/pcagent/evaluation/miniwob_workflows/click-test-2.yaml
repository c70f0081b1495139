format: 1
task: Click button ONE.
steps:
  - {click: {role: button, name: ONE}, commits: true}
