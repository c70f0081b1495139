format: 1
task: Sign up {name} from {city}
params: {name: {}, city: {}}
steps:
  - window: {app: chromium}
  - {fill: {label: Name}, text: "{name}"}
  - {fill: {label: City}, text: "{city}"}
  - {click: {role: button, name: Subscribe}, commits: true, wait: change}
