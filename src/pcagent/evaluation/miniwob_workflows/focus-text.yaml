format: 1
task: Focus into the textbox.
steps:
  - {click: {role: field}, commits: true}
