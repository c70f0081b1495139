format: 1
task: Claim {amount} for {ware} bought in {city}, with the receipt
params: {ware: {}, amount: {}, city: {}}
steps:
  - window: {app: chromium}
  - {fill: {label: Goods}, text: "{ware}"}
  - {fill: {label: Amount}, text: "{amount}"}
  - {choose: {label: Place}, option: "{city}"}
  - tick: {role: checkbox, name: Receipt}
  - {click: {role: button, name: Claim}, commits: true, wait: change}
