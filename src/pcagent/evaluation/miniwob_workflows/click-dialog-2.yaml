format: 1
task: Click the button in the dialog box labeled "{name}".
params: {name: {}}
steps:
  - if: {value: "{name}", is: x}
    then:
      - {click: {role: button, name: Close, in: {role: dialog}}, commits: true}
    else:
      - {click: {role: button, name: "{name}"}, commits: true}
