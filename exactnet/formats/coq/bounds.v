(* Interval arithmetic over Q. The bounds are given, and each is checked by computing. *)

Definition within (x : R) (lo hi : Q) : Prop := Q2R lo <= x <= Q2R hi.

Lemma at_most a b : Qle_bool a b = true -> Q2R a <= Q2R b.
Proof. intros H. now apply Qle_Rle, Qle_bool_iff. Qed.

Lemma less a b : negb (Qle_bool b a) = true -> Q2R a < Q2R b.
Proof. intros H. apply Qlt_Rlt, Qnot_le_lt. rewrite <- Qle_bool_iff. now destruct Qle_bool. Qed.

Lemma Q2R_whole z : Q2R (z # 1) = IZR z.
Proof. unfold Q2R. simpl. field. Qed.

Ltac checked :=
  unfold within in *;
  repeat match goal with
  | H : andb _ _ = true |- _ => apply andb_prop in H; destruct H
  | H : Qle_bool _ _ = true |- _ => apply at_most in H
  | H : negb _ = true |- _ => apply less in H
  end;
  repeat rewrite ?Q2R_plus, ?Q2R_minus, ?Q2R_mult, ?Q2R_opp, ?Q2R_whole in *.

Lemma within_whole z : within (IZR z) (z # 1) (z # 1).
Proof. checked. lra. Qed.

Lemma within_ratio z p : within (IZR z / IZR (Zpos p)) (z # p) (z # p).
Proof. split; apply Rle_refl. Qed.

Lemma within_positive {x a b} : within x a b -> negb (Qle_bool a 0) = true -> x > 0.
Proof. intros. checked. lra. Qed.

Definition between (lo x hi : Q) : bool := andb (Qle_bool lo x) (Qle_bool x hi).

Lemma within_add {x a b y c d} : within x a b -> within y c d -> forall lo hi,
  andb (Qle_bool lo (a + c)) (Qle_bool (b + d) hi) = true -> within (x + y) lo hi.
Proof. intros. checked. lra. Qed.

Lemma scaled_between {a x b} c lo hi :
  a <= x <= b -> lo <= a * c <= hi -> lo <= b * c <= hi -> lo <= x * c <= hi.
Proof. intros. destruct (Rle_dec 0 c); nra. Qed.

Lemma within_mul {x a b y c d} : within x a b -> within y c d -> forall lo hi,
  (between lo (a * c) hi && between lo (a * d) hi && between lo (b * c) hi
   && between lo (b * d) hi)%bool = true -> within (x * y) lo hi.
Proof.
  unfold between. intros X Y lo hi H. checked.
  apply (scaled_between _ _ _ X); rewrite Rmult_comm; apply (scaled_between _ _ _ Y); lra.
Qed.

Lemma within_inv {x a b} : within x a b -> forall lo hi,
  (negb (Qle_bool (a * b) 0) && Qle_bool (lo * b * b) b && Qle_bool a (hi * a * a))%bool = true ->
  within (/ x) lo hi.
Proof.
  intros X lo hi H. checked. set (u := Q2R a) in *. set (v := Q2R b) in *.
  assert (inverse : forall p q, 0 < p * q -> p <= q -> / q <= / p).
  { intros p q ? ?. apply (Rmult_le_reg_r (p * q)); [easy|].
    replace (/ q * (p * q)) with p by (field; nra).
    now replace (/ p * (p * q)) with q by (field; nra). }
  assert (0 < u * x /\ 0 < x * v /\ 0 < u * u /\ 0 < v * v) as (? & ? & ? & ?)
    by (destruct (Rle_dec 0 u); [assert (0 < u) | assert (v < 0)]; repeat split; nra).
  split; [apply Rle_trans with (/ v) | apply Rle_trans with (/ u)]; try now apply inverse.
  - apply (Rmult_le_reg_r (v * v)); [easy|]. replace (/ v * (v * v)) with v by (field; nra). lra.
  - apply (Rmult_le_reg_r (u * u)); [easy|]. replace (/ u * (u * u)) with u by (field; nra). lra.
Qed.

Lemma within_sqrt {x a b} : within x a b -> forall lo hi,
  (Qle_bool (lo * lo) a && Qle_bool b (hi * hi) && Qle_bool 0 hi)%bool = true ->
  within (sqrt x) lo hi.
Proof.
  intros X lo hi H. checked. assert (P : 0 <= x) by nra.
  pose proof (sqrt_sqrt x P). pose proof (sqrt_pos x). split; nra.
Qed.

(* A lower bound with about as many digits as `scale`. *)
Definition shortened (scale : positive) (x : Q) : Q :=
  let unit := if Qle_bool 1 x then scale else (scale * Z.to_pos (Qfloor (/ x)))%positive in
  Qfloor (x * (Zpos unit # 1)) # unit.

Lemma shortened_below scale x : Q2R (shortened scale x) <= Q2R x.
Proof.
  unfold shortened. generalize (if Qle_bool 1 x then scale else (scale * Z.to_pos (Qfloor (/ x)))%positive).
  intros u. apply Qle_Rle. pose proof (Qfloor_le (x * (Zpos u # 1))) as H.
  revert H. generalize (Qfloor (x * (Zpos u # 1))). unfold Qle. simpl. lia.
Qed.

(* exp x is at least 1 + x, and is the square of exp (x/2). *)
Fixpoint exp_below (scale : positive) (n : nat) (x : Q) : Q :=
  match n with
  | O => 1 + x
  | S m => let y := exp_below scale m (x * (1 # 2)) in
           if Qle_bool 0 y then shortened scale (y * y) else 0
  end%Q.

Lemma exp_below_exp scale n : forall x, Q2R (exp_below scale n x) <= exp (Q2R x).
Proof.
  induction n as [|n IH]; intros x; cbn [exp_below].
  - checked. apply exp_ineq1_le.
  - specialize (IH (x * (1 # 2))%Q). destruct Qle_bool eqn:E.
    + eapply Rle_trans; [apply shortened_below|]. checked.
      replace (exp (Q2R x)) with (exp (Q2R x * Q2R (1 # 2) + Q2R x * Q2R (1 # 2))).
      * rewrite exp_plus. nra.
      * f_equal. unfold Q2R at 2 4. simpl. lra.
    + checked. left. apply exp_pos.
Qed.

Definition exp_low (n : nat) : Q -> Q := exp_below (Pos.shiftl_nat 1 (2 * n)) n.

Lemma exp_at_least n a x : Q2R a <= x -> Q2R (exp_low n a) <= exp x.
Proof. intros H. eapply Rle_trans; [apply exp_below_exp | now apply exp_monotone]. Qed.

Lemma exp_at_most n b x y : x <= Q2R b -> 0 <= y -> 1 <= y * Q2R (exp_low n (- b)) -> exp x <= y.
Proof.
  intros H Y L. assert (E : Q2R (exp_low n (- b)) <= exp (- x)) by (apply exp_at_least; checked;
    lra).
  pose proof (exp_pos x). assert (exp x * exp (- x) = 1) by (rewrite exp_Ropp; field; lra).
  assert (1 <= y * exp (- x)) by nra. nra.
Qed.

Lemma within_exp {x a b} : within x a b -> forall n lo hi,
  (Qle_bool lo (exp_low n a) && Qle_bool 0 hi && Qle_bool 1 (hi * exp_low n (- b)))%bool = true ->
  within (exp x) lo hi.
Proof.
  intros [A B] n lo hi H. checked. pose proof (exp_at_least n a x A).
  split; [lra | now apply (exp_at_most n b)].
Qed.

Lemma within_log {x a b} : within x a b -> forall n lo hi,
  (negb (Qle_bool a 0) && Qle_bool 1 (a * exp_low n (- lo)) && Qle_bool b (exp_low n hi))%bool
  = true -> within (ln x) lo hi.
Proof.
  intros [A B] n lo hi H. checked.
  assert (exp (Q2R lo) <= Q2R a) by (apply (exp_at_most n lo); lra).
  pose proof (exp_at_least n hi _ (Rle_refl _)).
  split; apply Rnot_lt_le; intros L%exp_increasing; rewrite exp_ln in L; lra.
Qed.

Lemma within_pow {x y lo hi a b} : within (exp (y * ln x)) lo hi -> within x a b ->
  negb (Qle_bool a 0) = true -> within (power x y) lo hi.
Proof. intros. rewrite power_positive; [easy | checked; lra]. Qed.

Lemma Q2R_red x : Q2R (Qred x) = Q2R x.
Proof. apply Qeq_eqR, Qred_correct. Qed.

Fixpoint raised (x : Q) (n : nat) : Q := match n with O => 1 | S m => x * raised x m end%Q.

Lemma Q2R_raised x n : Q2R (raised x n) = Q2R x ^ n.
Proof. induction n as [|n IH]; simpl; checked; now rewrite ?IH. Qed.

Fixpoint alternating (f : nat -> Q) (n : nat) : Q :=
  match n with O => f O | S m => Qred (alternating f m + raised (-1 # 1) n * f n) end.

Lemma Q2R_alternating f g n :
  (forall k, Q2R (f k) = g k) -> Q2R (alternating f n) = sum_f_R0 (fun k => (-1) ^ k * g k) n.
Proof.
  intros H. induction n as [|n IH]; cbn [alternating sum_f_R0].
  - rewrite H. ring.
  - now rewrite Q2R_red, Q2R_plus, Q2R_mult, Q2R_raised, Q2R_whole, IH, H.
Qed.

Lemma Q2R_reciprocal n : Q2R (1 # Pos.of_succ_nat n) = / INR (S n).
Proof. unfold Q2R. rewrite INR_IZR_INZ. apply Rmult_1_l. Qed.

(* Of 2 arctan (1/3) + arctan (1/7), which is PI/4. *)
Definition pi_series : nat -> Q := alternating (fun k =>
  ((2 # 1) * raised (1 # 3) (S (2 * k)) + raised (1 # 7) (S (2 * k)))
    * (1 # Pos.of_succ_nat (2 * k)))%Q.

Lemma within_pi n lo hi :
  (Qle_bool lo ((4 # 1) * pi_series (S (2 * n))) && Qle_bool ((4 # 1) * pi_series (2 * n)) hi)%bool
  = true -> within PI lo hi.
Proof.
  assert (E : forall n, Q2R (pi_series n) = sum_f_R0 (tg_alt PI_2_3_7_tg) n).
  { intros m. apply Q2R_alternating. intros k. unfold PI_2_3_7_tg, Ratan_seq. checked.
    rewrite !Q2R_raised, Q2R_reciprocal, Nat.add_1_r. unfold Q2R. cbn [Qnum Qden].
    rewrite !Rmult_1_l. lra. }
  intros H. checked. rewrite !E in *. pose proof (PI_2_3_7_ineq n). lra.
Qed.

Fixpoint rational_monomial (k : nat) (x : Q) : Q :=
  match k with O => 1 | S m => rational_monomial m x * x * (1 # Pos.of_succ_nat m) end%Q.

Definition cos_series (x : Q) : nat -> Q := alternating (fun k => rational_monomial (2 * k) x).

Lemma Q2R_cos_series x n : Q2R (cos_series x n) = wave 0 n (Q2R x).
Proof.
  apply Q2R_alternating. intros k. cbn [plus]. unfold monomial.
  induction (2 * k)%nat as [|m IH]; cbn [rational_monomial]; checked; [simpl; lra|].
  rewrite IH, Q2R_reciprocal, fact_simpl, mult_INR. cbn [pow]. unfold Rdiv. rewrite Rinv_mult. ring.
Qed.

Lemma within_cos {x a b} : within x a b -> forall n lo hi,
  (Qle_bool (lo + (b - a)) (cos_series a (S (2 * n)))
    && Qle_bool (cos_series a (2 * n) + (b - a)) hi)%bool
  = true -> within (cos x) lo hi.
Proof.
  intros [A B] n lo hi H. checked. rewrite !Q2R_cos_series in *. pose proof (cos_lipschitz _ _ A).
  pose proof (cos_remainder (2 * n) (Q2R a)) as even.
  pose proof (cos_remainder (S (2 * n)) (Q2R a)) as odd.
  rewrite pow_1_even in even. rewrite pow_1_odd in odd. lra.
Qed.

Lemma within_sin {x lo hi} : within (cos (x + -1 / 2 * PI)) lo hi -> within (sin x) lo hi.
Proof.
  rewrite <- cos_neg, <- (cos_shift x). now replace (PI / 2 - x) with (- (x + -1 / 2 * PI)) by lra.
Qed.
