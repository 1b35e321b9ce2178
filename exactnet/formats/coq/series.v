(* Taylor's bounds for exp, log, sin and cos: each remainder starts at 0 and grows. *)

Lemma grows f g x : 0 <= x -> f 0 = 0 ->
  (forall t, 0 <= t <= x -> derivable_pt_lim f t (g t)) ->
  (forall t, 0 <= t <= x -> 0 <= g t) -> 0 <= f x.
Proof.
  intros [X | <-] start D P; [|lra]. destruct (MVT_cor2 f g 0 x X D) as (t & E & T).
  assert (0 <= g t) by (apply P; lra). nra.
Qed.

Lemma slope_is f x a b : derivable_pt_lim f x a -> a = b -> derivable_pt_lim f x b.
Proof. now intros ? <-. Qed.

Ltac rules :=
  lazymatch goal with
  | |- derivable_pt_lim (fun _ => ?c) _ _ => apply (derivable_pt_lim_const c)
  | |- derivable_pt_lim (fun t => t) _ _ => apply derivable_pt_lim_id
  | |- derivable_pt_lim (fun t => @?f t + @?g t) _ _ => apply (derivable_pt_lim_plus f g); rules
  | |- derivable_pt_lim (fun t => @?f t - @?g t) _ _ => apply (derivable_pt_lim_minus f g); rules
  | |- derivable_pt_lim (fun t => @?f t * @?g t) _ _ => apply (derivable_pt_lim_mult f g); rules
  | |- derivable_pt_lim (fun t => ?g (@?f t)) _ _ => apply (derivable_pt_lim_comp f g);
    [rules | eauto]
  | |- _ => eauto
  end.

Ltac differentiate := eapply slope_is; [rules | cbv beta].

Definition monomial (k : nat) (x : R) : R := x ^ k / INR (fact k).

Lemma monomial_slope k x : derivable_pt_lim (monomial (S k)) x (monomial k x).
Proof.
  pose proof derivable_pt_lim_pow. unfold monomial, Rdiv. eapply slope_is.
  - apply (derivable_pt_lim_mult (fun t => t ^ S k) (fun _ => _)); [eauto | rules].
  - rewrite fact_simpl, mult_INR. cbn [pred]. field. auto using INR_fact_neq_0, not_0_INR.
Qed.

Lemma monomial_first : monomial 0 = fun _ => 1.
Proof. extensionality x. unfold monomial. simpl. field. Qed.

Lemma monomial_zero k : monomial (S k) 0 = 0.
Proof. unfold monomial. simpl. lra. Qed.

Lemma sum_natural F n : Sum F 0 (IZR (Z.of_nat n)) = sum_f_R0 (fun k => F (Z.of_nat k)) n.
Proof.
  unfold Sum. induction n as [|n IH]; rewrite over_last by lia.
  - rewrite over_empty by lia. simpl. ring.
  - replace (_ - 1)%Z with (Z.of_nat n) by lia. now rewrite IH.
Qed.

Lemma monomial_written x k :
  power x (IZR (Z.of_nat k)) / Product (fun j => IZR j) 1 (IZR (Z.of_nat k)) = monomial k x.
Proof.
  rewrite power_literal. unfold monomial, Product. f_equal. induction k as [|k IH].
  - now rewrite over_empty.
  - rewrite over_last by lia. replace (_ - 1)%Z with (Z.of_nat k) by lia.
    rewrite IH, fact_simpl, mult_INR, <- INR_IZR_INZ. ring.
Qed.

Fixpoint exp_series (n : nat) (x : R) : R :=
  match n with O => 1 | S m => exp_series m x + monomial (S m) x end.

Lemma exp_series_slope n x : derivable_pt_lim (exp_series (S n)) x (exp_series n x).
Proof.
  pose proof monomial_slope. induction n as [|n IH].
  - cbn [exp_series]. differentiate. rewrite monomial_first. ring.
  - change (exp_series (S (S n))) with (fun t => exp_series (S n) t + monomial (S (S n)) t).
    differentiate. cbn [exp_series]. ring.
Qed.

Lemma exp_remainder s n : s = 1 \/ s = -1 ->
  forall x, 0 <= x -> 0 <= s ^ S n * (exp (s * x) - exp_series n (s * x)).
Proof.
  intros sign. pose proof derivable_pt_lim_exp. pose proof exp_series_slope.
  induction n as [|n IH]; intros x X.
  - simpl. pose proof (exp_monotone 0 x X). pose proof (exp_monotone (-1 * x) 0).
    rewrite exp_0 in *. destruct sign as [-> | ->]; rewrite ?Rmult_1_l; lra.
  - eapply (grows (fun x => s ^ S (S n) * (exp (s * x) - exp_series (S n) (s * x))) _ x X);
      [| |intros t [T _]; exact (IH t T)].
    + rewrite Rmult_0_r, exp_0. enough (forall k, exp_series k 0 = 1) as -> by ring.
      induction k as [|k K]; cbn [exp_series]; rewrite ?K, ?monomial_zero; ring.
    + intros t _. differentiate. cbn [pow]. destruct sign as [-> | ->]; ring.
Qed.

Lemma exp_series_written x n :
  Sum (fun k => power x (IZR k) / Product (fun j => IZR j) 1 (IZR k)) 0 (IZR (Z.of_nat n))
  = exp_series n x.
Proof.
  rewrite sum_natural. induction n as [|n IH]; cbn [sum_f_R0 exp_series];
    now rewrite ?IH, monomial_written, ?monomial_first.
Qed.

Lemma exp_sides x n : (0 <= x -> exp_series n x <= exp x)
  /\ (x <= 0 -> (- (1)) ^ n * (exp x - exp_series n x) <= 0).
Proof.
  pose proof (exp_remainder 1 n (or_introl eq_refl) x) as right.
  pose proof (exp_remainder (-1) n (or_intror eq_refl) (- x)) as left.
  rewrite pow1, !Rmult_1_l in right. replace (-1 * - x) with x in left by ring.
  change (- (1)) with (-1). cbn [pow] in left. lra.
Qed.

Ltac prove_exp_taylor_below :=
  intros x n [[k ->]%natural H]; rewrite exp_series_written; rewrite power_literal in H;
  pose proof (exp_sides x k) as K; destruct H as [H | H]; rewrite ?H in K; lra.

Ltac prove_exp_taylor_above :=
  intros x n ([k ->]%natural & ? & H); rewrite exp_series_written; rewrite power_literal in H;
  pose proof (exp_sides x k) as K; rewrite H in K; lra.

(* Of cos if `odd` is 0, and of sin if it is 1. *)
Definition wave (odd n : nat) (x : R) : R :=
  sum_f_R0 (fun k => (-1) ^ k * monomial (odd + 2 * k) x) n.

Lemma next_slope (f : nat -> R -> R) n {x a} :
  derivable_pt_lim (fun t => sum_f_R0 (fun k => f k t) n) x a -> forall b,
  derivable_pt_lim (fun t => f (S n) t) x b ->
  derivable_pt_lim (fun t => sum_f_R0 (fun k => f k t) (S n)) x (a + b).
Proof. intros A b. exact (derivable_pt_lim_plus _ _ _ _ b A). Qed.

Lemma wave_slopes n x :
  derivable_pt_lim (wave 1 n) x (wave 0 n x) /\ derivable_pt_lim (wave 0 (S n)) x (- wave 1 n x).
Proof.
  pose proof monomial_slope. unfold wave. cbn [plus]. induction n as [|n [A B]]; split.
  - cbn [sum_f_R0]. differentiate. ring.
  - simpl. rewrite monomial_first. differentiate. ring.
  - eapply slope_is; [eapply (next_slope _ _ A); rules | cbn [sum_f_R0]; ring].
  - eapply slope_is; [eapply (next_slope _ _ B)|].
    + replace (2 * S (S n))%nat with (S (S (2 * S n))) by lia. rules.
    + cbn [sum_f_R0 pow]. ring.
Qed.

Lemma wave_start n : wave 0 n 0 = 1 /\ wave 1 n 0 = 0.
Proof.
  unfold wave. induction n as [|n [A B]]; simpl in *;
    rewrite ?A, ?B, ?monomial_first, ?monomial_zero; lra.
Qed.

Lemma sin_remainder n : (forall x, 0 <= x -> 0 <= (-1) ^ n * (wave 0 n x - cos x)) ->
  forall x, 0 <= x -> 0 <= (-1) ^ n * (wave 1 n x - sin x).
Proof.
  intros H x X. pose proof derivable_pt_lim_sin.
  eapply (grows (fun x => (-1) ^ n * (wave 1 n x - sin x)) _ x X); [| |intros t [T _];
    exact (H t T)].
  - rewrite sin_0, (proj2 (wave_start n)). ring.
  - intros t _. destruct (wave_slopes n t). differentiate. ring.
Qed.

Lemma cos_remainder n x : 0 <= (-1) ^ n * (wave 0 n x - cos x).
Proof.
  assert (right : forall x, 0 <= x -> 0 <= (-1) ^ n * (wave 0 n x - cos x)).
  { clear x. pose proof derivable_pt_lim_cos. induction n as [|n IH]; intros x X.
    - unfold wave. simpl. rewrite monomial_first. pose proof (COS_bound x). lra.
    - eapply (grows (fun x => (-1) ^ S n * (wave 0 (S n) x - cos x)) _ x X);
        [| |intros t [T _]; exact (sin_remainder n IH t T)].
      + rewrite cos_0, (proj1 (wave_start _)). ring.
      + intros t _. destruct (wave_slopes n t). differentiate. cbn [pow]. ring. }
  destruct (Rle_dec 0 x); [auto|]. rewrite <- cos_neg.
  replace (wave 0 n x) with (wave 0 n (- x)); [apply right; lra|].
  apply sum_eq. intros k _. unfold monomial. cbn [plus]. rewrite !pow_mult. do 3 f_equal. ring.
Qed.

Lemma wave_written odd (e : Z -> R) x n :
  (forall k, e (Z.of_nat k) = IZR (Z.of_nat (odd + 2 * k))) ->
  Sum (fun k => power (- (1)) (IZR k) * power x (e k) / Product (fun j => IZR j) 1 (e k))
    0 (IZR (Z.of_nat n)) = wave odd n x.
Proof.
  intros E. rewrite sum_natural. apply sum_eq. intros k _.
  rewrite E, <- monomial_written, (power_literal _ k). apply Rmult_assoc.
Qed.

Ltac indices := intros; rewrite <- mult_IZR, <- ?plus_IZR; f_equal; lia.

Ltac prove_sin_taylor :=
  intros x n [X%Rge_le [k ->]%natural];
  rewrite (wave_written 1 (fun k => 2 * IZR k + 1)), power_literal by indices;
  apply Rle_ge, sin_remainder; auto using cos_remainder.

Ltac prove_cos_taylor :=
  intros x n [k ->]%natural;
    rewrite (wave_written 0 (fun k => 2 * IZR k)), power_literal by indices;
  apply Rle_ge, cos_remainder.

Definition odd_term (k : nat) (y : R) : R := y ^ S (2 * k) * / INR (S (2 * k)).

Lemma odd_term_slope k y : derivable_pt_lim (odd_term k) y (y ^ (2 * k)).
Proof.
  eapply slope_is.
  - apply (derivable_pt_lim_mult (fun t => t ^ _) (fun _ => _));
    [apply derivable_pt_lim_pow | rules].
  - cbn [pred]. field. auto using not_0_INR.
Qed.

Fixpoint log_tail (n : nat) (y : R) : R :=
  match n with O => ln (1 + y) - ln (1 - y) | S m => log_tail m y - 2 * odd_term m y end.

Lemma log_tail_slope n y :
  0 <= y < 1 -> derivable_pt_lim (log_tail n) y (2 * y ^ (2 * n) * / (1 - y * y)).
Proof.
  intros Y. pose proof odd_term_slope.
  assert (derivable_pt_lim ln (1 + y) (/ (1 + y))) by (apply derivable_pt_lim_ln; lra).
  assert (derivable_pt_lim ln (1 - y) (/ (1 - y))) by (apply derivable_pt_lim_ln; lra).
  induction n as [|n IH]; cbn [log_tail]; differentiate.
  - simpl. field. nra.
  - rewrite !pow_mult. cbn [pow]. field. nra.
Qed.

Lemma log_tail_bounds n y : 0 <= y < 1 -> 0 <= log_tail n y <= 2 * / (1 - y * y) * odd_term n y.
Proof.
  intros [Y Y1]. pose proof odd_term_slope.
  assert (first : forall k, odd_term k 0 = 0) by (intros; unfold odd_term; cbn [pow]; ring).
  assert (start : log_tail n 0 = 0).
  { induction n as [|n IH]; cbn [log_tail]; rewrite ?IH, ?first, ?Rplus_0_r, ?Rminus_0_r; ring. }
  assert (slope : forall t, 0 <= t <= y -> derivable_pt_lim (log_tail n) t _)
    by (intros; apply (log_tail_slope n t); lra).
  assert (sizes : forall t, 0 <= t <= y -> 0 <= t ^ (2 * n) /\ 0 < / (1 - t * t) <= / (1 - y * y)).
  { repeat split; [apply pow_le | apply Rinv_0_lt_compat | apply Rinv_le_contravar]; nra. }
  split.
  - apply (grows _ _ y Y start slope). intros t T%sizes. nra.
  - enough (0 <= 2 * / (1 - y * y) * odd_term n y - log_tail n y) by lra.
    apply (grows (fun t => 2 * / (1 - y * y) * odd_term n t - log_tail n t)
                 (fun t => 2 * t ^ (2 * n) * (/ (1 - y * y) - / (1 - t * t))) y Y).
    + rewrite first, start. ring.
    + intros t T%slope. differentiate. ring.
    + intros t T%sizes. nra.
Qed.

Lemma odd_index k : 2 * IZR (Z.of_nat k) + 1 = IZR (Z.of_nat (S (2 * k))).
Proof. indices. Qed.

Lemma log_tail_written n y : log_tail n y = ln (1 + y) - ln (1 - y)
  - Sum (fun k => 2 * power y (2 * IZR k + 1) / (2 * IZR k + 1)) 0 (IZR (Z.of_nat n) - 1).
Proof.
  unfold Sum. rewrite <- minus_IZR. induction n as [|n IH]; cbn [log_tail].
  - rewrite over_empty by lia. ring.
  - replace (Z.of_nat (S n) - 1)%Z with (Z.of_nat n) by lia.
    rewrite over_last, IH, odd_index, power_literal, <- INR_IZR_INZ by lia. unfold odd_term. lra.
Qed.

Lemma log_of_ratio a b y n : a >= b -> b > 0 -> y * (a + b) = a - b ->
  0 <= ln a - ln b - (ln (1 + y) - ln (1 - y)) + log_tail n y
    <= y ^ S (2 * n) * ((a + b) * (a + b)) / (2 * INR (S (2 * n)) * a * b).
Proof.
  intros A B E. assert (Y : 0 <= y < 1) by nra.
  replace (ln a - ln b - _) with 0.
  - replace (_ / _) with (2 * / (1 - y * y) * odd_term n y); [pose proof (log_tail_bounds n y);
    lra|].
    unfold odd_term. generalize (y ^ S (2 * n)). intros p.
    replace y with ((a - b) / (a + b)) by (rewrite <- E; field; lra).
    field. repeat split; auto using not_0_INR; nra.
  - enough (ln a + ln (1 - y) = ln b + ln (1 + y)) by lra. rewrite <- !ln_mult by lra. f_equal. lra.
Qed.

Ltac prove_log_series :=
  intros a b y n (A & B & E & [k ->]%natural); pose proof (log_of_ratio a b y k A B E) as H;
  rewrite log_tail_written in H;
    rewrite power_two, odd_index, power_literal, <- (INR_IZR_INZ (S _));
  lra.
