format: 1
task: Type "{text}" in all {case} case letters in the text input and press Submit.
params: {text: {}, case: {}}
steps:
  - if: {value: "{case}", is: upper}
    then:
      - {fill: {role: field}, text: "{text|upper}"}
  - if: {value: "{case}", is: lower}
    then:
      - {fill: {role: field}, text: "{text|lower}"}
  - {click: {role: button, name: Submit}, commits: true}
