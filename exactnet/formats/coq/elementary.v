(* Rounding, roots, exp, log, powers, sin and cos. *)

Ltac prove_floor_bounds := intros x; unfold floor; pose proof (base_Int_part x); lra.

Ltac prove_ceil_bounds :=
  intros x; unfold ceil; rewrite opp_IZR; pose proof (base_Int_part (- x)); lra.

Ltac prove_inverse := intros; now field.

Ltac prove_max_cases := intros; unfold Rmax; destruct Rle_dec; branches; lra.

Ltac prove_min_cases := intros; unfold Rmin; destruct Rle_dec; branches; lra.

Ltac prove_abs_cases := intros; unfold Rabs; destruct Rcase_abs; branches; lra.

Lemma power_two x : power x 2 = x * x.
Proof. rewrite power_IZR. simpl. ring. Qed.

Ltac prove_square_root :=
  intros x ?; rewrite power_two, sqrt_sqrt by lra; pose proof (sqrt_pos x); lra.

Ltac prove_exp_positive := exact exp_pos.

Ltac prove_exp_add := exact exp_plus.

Ltac prove_exp_log := exact exp_ln.

Ltac prove_log_exp := exact ln_exp.

Ltac prove_log_mul := intros; now apply ln_mult.

Lemma exp_from x y : exp x = exp y * exp (x - y).
Proof. rewrite <- exp_plus. f_equal. ring. Qed.

Ltac prove_exp_tangent :=
  intros x y; rewrite (exp_from x y); pose proof (exp_pos y); pose proof (exp_ineq1_le (x - y));
    nra.

Ltac prove_exp_tangent_strict :=
  intros x y ?; rewrite (exp_from x y); pose proof (exp_pos y);
  assert (1 + (x - y) < exp (x - y)) by (apply exp_ineq1; lra); nra.

Lemma log_below_tangent x y : x > 0 /\ y > 0 -> y * (ln x - ln y) <= x - y.
Proof.
  intros [X Y]. pose proof (exp_from (ln x) (ln y)) as H. rewrite !exp_ln in H by easy.
  pose proof (exp_ineq1_le (ln x - ln y)). nra.
Qed.

Ltac prove_log_tangent := exact log_below_tangent.

Ltac prove_power_exp := exact power_positive.

Lemma exp_monotone x y : x <= y -> exp x <= exp y.
Proof. intros [H | ->]; [left; now apply exp_increasing | lra]. Qed.

Lemma natural n : IZR n >= 0 -> exists k, n = Z.of_nat k.
Proof. intros. integers. exists (Z.to_nat n). lia. Qed.

Lemma power_of_zero y : y > 0 -> power 0 y = 0.
Proof.
  intros H. unfold power. branches; try lra. rewrite <- w in H. apply lt_IZR in H.
  destruct (Int_part y); try lia. apply pow_i. lia.
Qed.

Ltac prove_power_zero := exact power_of_zero.

Ltac prove_power_add :=
  intros x m n [? | [[a ->]%natural [b ->]%natural]]; rewrite <- plus_IZR;
  [rewrite !power_IZR; now apply powerRZ_add
  | rewrite <- Nat2Z.inj_add, !power_literal; apply pow_add].

Ltac prove_power_mul := intros; rewrite !power_IZR; apply powerRZ_mult.

Lemma power_increasing x y a : (0 <= x /\ x <= y) /\ a >= 0 -> 0 <= power x a <= power y a.
Proof.
  intros [[X Y] [A | ->]]; [|rewrite !power_IZR; simpl; lra]. destruct X as [X | <-].
  - rewrite !power_positive by lra. split; [left; apply exp_pos | apply Rle_Rpower_l; lra].
  - rewrite power_of_zero by easy. destruct Y as [Y | <-]; [|rewrite power_of_zero; lra].
    rewrite power_positive by easy. pose proof (exp_pos (a * ln y)). lra.
Qed.

Ltac prove_power_monotone := exact power_increasing.

Lemma sign_by_parity n : exists k,
  n = (2 * k)%Z /\ power (- (1)) (IZR n) = 1 \/ n = (2 * k + 1)%Z /\ power (- (1)) (IZR n) = -1.
Proof.
  assert (even : forall k, powerRZ (- (1)) (2 * k) = 1).
  { intros k. rewrite <- Z.add_diag, powerRZ_add, <- powerRZ_mult by lra.
    replace (_ * _) with 1 by ring. apply powerRZ_R1. }
  rewrite power_IZR. destruct (Z.Even_or_Odd n) as [[k ->] | [k ->]]; exists k; [auto | right].
  rewrite powerRZ_add, even by lra. split; [easy | simpl; ring].
Qed.

Ltac prove_power_minus_one :=
  intros n; unfold floor; destruct (sign_by_parity n) as [k [[-> ->] | [-> ->]]];
  rewrite (Int_part_is _ k); rewrite ?plus_IZR, mult_IZR; lra.

Ltac prove_power_integer :=
  intros m n [k ->]%natural; rewrite power_literal, pow_IZR; apply whole_IZR.

Lemma power_above_tangent x n : x >= - (1) -> (1 + x) ^ n >= 1 + INR n * x.
Proof. intros. induction n; [simpl; lra|]. rewrite S_INR. simpl. pose proof (pos_INR n). nra. Qed.

Ltac prove_bernoulli :=
  intros x n [? [k ->]%natural]; rewrite power_literal, <- INR_IZR_INZ;
  now apply power_above_tangent.

Ltac prove_sin_cos_squares := intros; rewrite !power_two; apply sin2_cos2.

Ltac prove_sin_add := exact sin_plus.

Ltac prove_cos_add := exact cos_plus.

Ltac prove_sin_cos_negate := split; [apply sin_neg | apply cos_neg].

Ltac prove_sin_cos_half_pi := exact (conj sin_PI2 cos_PI2).

Lemma cos_of_turns k : cos (IZR (2 * k) * PI) = 1.
Proof. rewrite mult_IZR, Rmult_assoc, cos_2a_sin, sin_eq_0_1; [ring | eauto]. Qed.

Ltac prove_sin_cos_turns :=
  intros n; split; [apply sin_eq_0_1; eauto|];
  destruct (sign_by_parity n) as [k [[-> ->] | [-> ->]]];
  rewrite ?plus_IZR, ?Rmult_plus_distr_r, ?Rmult_1_l, ?neg_cos, cos_of_turns; lra.

Lemma half_root : 1 / sqrt 2 = sqrt 2 / 2.
Proof. pose proof sqrt2_neq_0. rewrite <- (sqrt_sqrt 2) at 3 by lra. now field. Qed.

Ltac prove_sin_cos_values := now rewrite sin_PI4, cos_PI4, sin_PI6, cos_PI6, half_root.

Ltac prove_sin_positive := intros; now apply sin_gt_0.

Ltac prove_sin_nonnegative := intros; now apply Rle_ge, sin_ge_0.

Lemma lipschitz f g x y : (forall t, derivable_pt_lim f t (g t)) -> (forall t, -1 <= g t <= 1) ->
  y <= x -> y - x <= f x - f y <= x - y.
Proof.
  intros D B [H | ->]; [|lra]. destruct (MVT_cor2 f g y x H) as (t & -> & _); [auto|].
  specialize (B t). nra.
Qed.

Lemma cos_lipschitz x y : y <= x -> y - x <= cos x - cos y <= x - y.
Proof. apply (lipschitz _ _ _ _ derivable_pt_lim_cos). intros t. pose proof (SIN_bound t). lra. Qed.

Ltac prove_sin_cos_lipschitz :=
  split; [now apply (lipschitz _ _ _ _ derivable_pt_lim_sin COS_bound) | now apply cos_lipschitz].
