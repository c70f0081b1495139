format: 1
task: Enter the password "{password}" into both text fields and press submit.
params: {password: {}}
steps:
  - click: {role: password, nth: 1}
  - type: "{password}"
  - click: {role: password, nth: 2}
  - type: "{password}"
  - {click: {role: button, name: Submit}, commits: true}
