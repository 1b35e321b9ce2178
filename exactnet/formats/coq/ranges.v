(* Induction, and sums, products and maxima over a range.
   A script prove_NAME proves the built-in rule or axiom NAME, as the prelude states it. *)

Ltac integers :=
  repeat match goal with
  | H : _ /\ _ |- _ => destruct H
  | H : _ >= _ |- _ => apply Rge_le in H
  | H : IZR _ <= IZR _ |- _ => apply le_IZR in H
  | H : IZR _ < IZR _ |- _ => apply lt_IZR in H
  | _ => progress rewrite <- ?plus_IZR, <- ?minus_IZR, ?Int_part_IZR in *
  end.

Lemma strong_induction (P : Z -> Prop) lo n : IZR n >= IZR lo /\
  (forall m, IZR m >= IZR lo /\ (forall k, IZR lo <= IZR k /\ IZR k < IZR m -> P k) -> P m) -> P n.
Proof.
  intros [N step]. integers. revert n N. apply Zlt_lower_bound_ind. intros m IH M.
  apply step. split; [now apply IZR_ge, Z.le_ge|]. intros k K. integers. now apply IH.
Qed.

Ltac prove_induction := intros P; exact (strong_induction (fun k => P (Int_part (IZR k)))).

Lemma upwards lo (P : Z -> Prop) : (forall hi, (hi < lo)%Z -> P hi) ->
  (forall hi, (lo <= hi)%Z -> P (hi - 1)%Z -> P hi) -> forall hi, P hi.
Proof.
  intros empty step hi. destruct (Z_lt_le_dec hi lo) as [|H]; [auto|]. revert hi H.
  apply Zlt_lower_bound_ind. intros hi IH H. apply step; [easy|].
  destruct (Z_lt_le_dec (hi - 1) lo); [auto | apply IH; lia].
Qed.

Lemma over_empty op start F lo hi : (hi < lo)%Z -> over op start F (IZR lo) (IZR hi) = start.
Proof. intros. unfold over. integers. now replace (Z.to_nat _) with O by lia. Qed.

Lemma over_last op start F lo hi : (lo <= hi)%Z ->
  over op start F (IZR lo) (IZR hi) = op (over op start F (IZR lo) (IZR (hi - 1))) (F hi).
Proof.
  intros. unfold over. integers.
  replace (Z.to_nat (hi - lo + 1)) with (S (Z.to_nat (hi - 1 - lo + 1))) by lia.
  simpl. integers. do 2 f_equal. lia.
Qed.

Ltac along lo hi :=
  unfold Sum, Product, largest in *; integers;
  induction hi as [hi ? | hi ? IH] using (upwards lo);
  [rewrite ?(over_empty _ _ _ lo hi) by lia | rewrite ?(over_last _ _ _ lo hi) by lia]; integers.

Ltac prove_sum_empty := intros; integers; now apply over_empty.

Ltac prove_prod_empty := intros; integers; now apply over_empty.

Lemma over_split op unit F lo mid hi :
  (forall x, op x unit = x) -> (forall x y z, op (op x y) z = op x (op y z)) ->
  IZR lo - 1 <= IZR mid /\ IZR mid <= IZR hi -> over op unit F (IZR lo) (IZR hi)
  = op (over op unit F (IZR lo) (IZR mid)) (over op unit F (IZR mid + 1) (IZR hi)).
Proof.
  intros neutral assoc ?. along (mid + 1)%Z hi.
  - rewrite neutral. do 2 f_equal. lia.
  - now rewrite over_last, IH, assoc by lia.
Qed.

Ltac prove_sum_split := intros; apply over_split; trivial; intros; ring.

Ltac prove_prod_split := intros; apply over_split; trivial; intros; ring.

Lemma shifted_sum F G lo hi s : (forall k, G k = F (k + s)%Z) ->
  Sum F (IZR lo) (IZR hi) = Sum G (IZR lo - IZR s) (IZR hi - IZR s).
Proof.
  intros H. along lo hi.
  - now rewrite over_empty by lia.
  - rewrite (over_last _ _ G), IH, H by lia. repeat (lia || f_equal).
Qed.

Ltac prove_sum_shift := intros; apply shifted_sum; intros; now integers.

Lemma sum_first F lo hi : (lo <= hi)%Z ->
  Sum F (IZR lo) (IZR hi) = F lo + Sum F (IZR (lo + 1)) (IZR hi).
Proof.
  intros. unfold Sum. rewrite (over_split _ _ _ lo lo), over_last, over_empty;
    intros; integers; try split; try apply IZR_le; (lia || ring).
Qed.

Lemma reversed_sum F G lo hi s : (forall k, G k = F (s - k)%Z) ->
  Sum F (IZR lo) (IZR hi) = Sum G (IZR s - IZR hi) (IZR s - IZR lo).
Proof.
  intros H. along lo hi.
  - now rewrite over_empty by lia.
  - rewrite (sum_first G), IH, H, Rplus_comm by lia. unfold Sum. repeat (lia || f_equal).
Qed.

Ltac prove_sum_reverse := intros; apply reversed_sum; intros; now integers.

Ltac prove_sum_telescope :=
  intros F lo hi ?; along lo hi;
  [replace hi with (lo - 1)%Z by lia | match goal with H : _ |- _ => rewrite H by lia end]; ring.

Lemma sum_closed (P : R -> Prop) F lo hi : P 0 -> (forall x y, P x -> P y -> P (x + y)) ->
  (forall j, IZR lo <= IZR j /\ IZR j <= IZR hi -> P (F j)) -> P (Sum F (IZR lo) (IZR hi)).
Proof.
  intros zero plus each. along lo hi; [easy|].
  apply plus; [apply IH; intros; integers|]; apply each; split; apply IZR_le; lia.
Qed.

Ltac prove_sum_nonnegative := intros F lo hi; apply (sum_closed (fun x => x >= 0)); intros; lra.

Ltac prove_sum_zero := intros F lo hi; apply (sum_closed (fun x => x = 0)); intros; lra.

Lemma swapped_sum (F : Z -> Z -> R) a b c d :
  Sum (fun i => Sum (fun j => F i j) c d) a b = Sum (fun j => Sum (fun i => F i j) a b) c d.
Proof.
  unfold Sum at 1 4, over. induction (Z.to_nat _) as [|n IH]; simpl.
  - now rewrite sum_of_zero.
  - rewrite IH, <- (Rmult_1_l (Sum (fun j => F _ j) c d)), <- (sum_linear 1 _ eq_refl).
    f_equal. extensionality k. ring.
Qed.

Ltac prove_sum_swap := intros; apply swapped_sum.

Lemma below_largest F lo hi k :
  IZR lo <= IZR k /\ IZR k <= IZR hi -> F k <= largest F (IZR lo) (IZR hi).
Proof.
  intros. along lo hi; [lia|]. apply Rmax_Rle.
  destruct (Z.eq_dec k hi) as [->|]; [right; lra | left; apply IH; lia].
Qed.

Ltac prove_largest_bound := intros F; exact (below_largest (fun k => F (Int_part (IZR k)))).

Lemma largest_is_value F lo hi : IZR lo <= IZR hi ->
  exists k, (IZR lo <= IZR k /\ IZR k <= IZR hi) /\ F k = largest F (IZR lo) (IZR hi).
Proof.
  intros. enough (exists k, (lo <= k <= Z.max lo hi)%Z /\ F k = largest F (IZR lo) (IZR hi))
    as (k & ? & ?) by (exists k; integers; repeat split; try apply IZR_le; (easy || lia)).
  clear H. along lo hi; [exists lo | destruct IH as (k & ? & <-); apply Rmax_case;
    [exists k | exists hi]];
    split; (easy || lia).
Qed.

Ltac prove_largest_attained := intros F; exact (largest_is_value (fun k => F (Int_part (IZR k)))).
