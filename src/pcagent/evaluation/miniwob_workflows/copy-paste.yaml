format: 1
task: Copy the text in the textarea below, paste it into the textbox and press Submit.
steps:
  - click: {role: field, nth: 1}
  - press: ctrl+a
  - press: ctrl+c
  - click: {role: field, nth: 2}
  - press: ctrl+v
  - {click: {role: button, name: Submit}, commits: true}
