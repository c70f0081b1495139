# UNTESTED: this has never run on any GPU. It follows TRL's FSDP 2 configuration.
# Meant for a LoRA adapter on a 72B model with eight GPUs of 80 GB; see training.md.
compute_environment: LOCAL_MACHINE
distributed_type: FSDP
mixed_precision: bf16
num_machines: 1
num_processes: 8
machine_rank: 0
rdzv_backend: static
same_network: true
use_cpu: false
fsdp_config:
  fsdp_version: 2
  fsdp_auto_wrap_policy: TRANSFORMER_BASED_WRAP
  fsdp_reshard_after_forward: true
  fsdp_cpu_ram_efficient_loading: true  # One process reads the 145 GB of weights, not all eight.
  fsdp_offload_params: false
  fsdp_activation_checkpointing: false  # The trainer does that.
  fsdp_state_dict_type: SHARDED_STATE_DICT
