format: 1
task: Check the {radio} radio button and enter the number "{number}" into the {place} textbox.
params: {radio: {}, number: {}, place: {}}
steps:
  - if: {value: "{radio}", is: 1st}
    then:
      - tick: {role: radio, nth: 1}
  - if: {value: "{radio}", is: 2nd}
    then:
      - tick: {role: radio, nth: 2}
  - if: {value: "{radio}", is: 3rd}
    then:
      - tick: {role: radio, nth: 3}
  - if: {value: "{place}", is: 1st}
    then:
      - {fill: {role: field, nth: 1}, text: "{number}"}
  - if: {value: "{place}", is: 2nd}
    then:
      - {fill: {role: field, nth: 2}, text: "{number}"}
  - if: {value: "{place}", is: 3rd}
    then:
      - {fill: {role: field, nth: 3}, text: "{number}"}
  - {click: {role: button, name: Submit}, commits: true}
