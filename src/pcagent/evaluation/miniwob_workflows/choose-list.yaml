format: 1
task: Select {name} from the list and click Submit.
params: {name: {}}
steps:
  - {choose: {role: dropdown}, option: "{name}"}
  - {click: {role: button, name: Submit}, commits: true}
