format: 1
task: Click the button.
steps:
  - {click: {role: button, name: Click Me!}, commits: true}
