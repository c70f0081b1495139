format: 1
task: Click button ONE, then click button TWO.
steps:
  - click: {role: button, name: ONE}
  - {click: {role: button, name: TWO}, commits: true}
