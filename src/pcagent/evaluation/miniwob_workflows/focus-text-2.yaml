format: 1
task: Focus into the {place} input textbox.
params: {place: {}}
steps:
  - if: {value: "{place}", is: 1st}
    then:
      - click: {role: field, nth: 1}
  - if: {value: "{place}", is: 2nd}
    then:
      - click: {role: field, nth: 2}
  - if: {value: "{place}", is: 3rd}
    then:
      - click: {role: field, nth: 3}
