// The C functions that the wrapper calls. The build exports exactly these from the WebAssembly module.

/** A place in the module's memory; 0 is NULL. */
export type Address = number;
/** What C returns for a bool. */
type Done = number;

export interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  malloc(size: number): Address;
  free(block: Address): void;
  web_layout(): Address;
  web_warn(): Address;
  qs_error_format(err: Address, text: Address, capacity: number): Address;

  qs_model_load_packed(sources: Address, count: number, opts: Address, err: Address): Address;
  qs_model_free(model: Address): void;
  qs_model_describe(model: Address): Address;
  qs_model_joint(model: Address, index: number): Address;
  qs_model_mesh(model: Address, index: number): Address;
  qs_model_clip(model: Address, index: number): Address;
  qs_model_morph(model: Address, index: number): Address;
  qs_model_get_image(model: Address, index: number): Address;
  qs_mesh_buffers(model: Address, mesh: Address, job: Address, layout: Address, err: Address): Done;
  qs_technique_at(index: number): Address;

  qs_instance_create(model: Address, err: Address): Address;
  qs_instance_free(instance: Address): void;
  qs_instance_pose(instance: Address, clip: number, time: number, flags: number, err: Address): Done;
  qs_instance_joints(instance: Address): Address;
  qs_instance_morphs(instance: Address): Address;
  qs_instance_bounds(instance: Address, box: Address): void;
  qs_instance_mirrors(instance: Address): number;
  qs_instance_write_palette(instance: Address, technique: Address, flags: number, out: Address, capacity: number, err: Address): Done;
  qs_skin(instance: Address, job: Address, err: Address): Done;

  qs_player_create(instance: Address, err: Address): Address;
  qs_player_free(player: Address): void;
  qs_player_play(player: Address, track: number, clip: number, opts: Address, err: Address): Done;
  qs_player_queue(player: Address, track: number, clip: number, opts: Address, err: Address): Done;
  qs_player_stop(player: Address, track: number, fade: number, err: Address): Done;
  qs_player_set_weight(player: Address, track: number, weight: number, err: Address): Done;
  qs_player_set_speed(player: Address, track: number, speed: number, err: Address): Done;
  qs_player_clip(player: Address, track: number, time: Address): number;
  qs_player_advance(player: Address, seconds: number, err: Address): Done;
  qs_player_next_event(player: Address): Address;
  qs_player_set_root(player: Address, opts: Address, err: Address): Done;
  qs_player_root_motion(result: Address, player: Address): void;
  qs_player_get_local(player: Address, joint: number, local: Address, stretch: Address, err: Address): Done;
  qs_player_set_local(player: Address, joint: number, local: Address, stretch: Address, err: Address): Done;
  qs_player_get_position(player: Address, joint: number, position: Address, err: Address): Done;
  qs_player_set_position(player: Address, joint: number, position: Address, err: Address): Done;
  qs_player_set_morph(player: Address, morph: number, weight: number, err: Address): Done;
  qs_player_reach(player: Address, opts: Address, err: Address): Done;
  qs_player_look(player: Address, opts: Address, err: Address): Done;
  qs_player_pose(player: Address, flags: number, err: Address): Done;

  qs_spinner_create(opts: Address, err: Address): Address;
  qs_spinner_free(spinner: Address): void;
  qs_spinner_reset(spinner: Address, time: number, orientation: Address, omega: Address, err: Address): Done;
  qs_spinner_place(spinner: Address, ball: Address, err: Address): Done;
  qs_spinner_resize(spinner: Address, width: number, height: number, err: Address): Done;
  qs_spinner_press(spinner: Address, time: number, x: number, y: number, err: Address): Done;
  qs_spinner_move(spinner: Address, time: number, x: number, y: number, err: Address): Done;
  qs_spinner_release(spinner: Address, time: number, x: number, y: number, err: Address): Done;
  qs_spinner_state(spinner: Address, time: number, err: Address): Address;
}
