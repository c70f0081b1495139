format: 1
task: Enter the username "{name}" and the password "{password}" into the text fields and press login.
params: {name: {}, password: {}}
steps:
  - {fill: {role: field}, text: "{name}"}
  - click: {role: password}
  - type: "{password}"
  - {click: {role: button, name: Login}, commits: true}
