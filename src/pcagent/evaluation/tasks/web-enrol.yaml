format: 1
task: Enrol {student} in the class on {topic}
params: {student: {}, topic: {}}
steps:
  - window: {app: chromium}
  - {fill: {label: Student}, text: "{student}"}
  - {choose: {label: Class}, option: "{topic}"}
  - {click: {role: button, name: Enrol}, commits: true, wait: change}
