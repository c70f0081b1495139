format: 1
task: Select {names} and click Submit.
params: {names: {}}
steps:
  - for_each: name
    list: "{names}"
    do:
      - tick: {role: checkbox, name: "{name}"}
  - {click: {role: button, name: Submit}, commits: true}
