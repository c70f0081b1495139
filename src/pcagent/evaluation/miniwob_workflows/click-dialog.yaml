format: 1
task: Close the dialog box by clicking the "x".
steps:
  - {click: {role: button, name: Close, in: {role: dialog}}, commits: true}
