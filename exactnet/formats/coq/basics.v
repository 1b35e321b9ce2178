(* What the exported terms mean, and the lemmas behind each step.
   A paragraph defines one name, and is copied into a file only if that name is used. *)

Definition floor (x : R) : R := IZR (Int_part x).

Definition ceil (x : R) : R := IZR (- Int_part (- x)).

Definition whole (x : R) : Prop := IZR (Int_part x) = x.

Definition ite {A : Type} (P : Prop) (a b : A) : A :=
  if excluded_middle_informative P then a else b.

(* Any base may have an integer exponent, and 0^0 is 1. Otherwise 0^y is 0. *)
Definition power (x y : R) : R :=
  ite (whole y) (powerRZ x (Int_part y)) (ite (0 < x) (Rpower x y) 0).
Local Strategy 100 [power].

(* start `op` F lo `op` F (lo + 1) ..., with n values of F *)
Fixpoint fold (op : R -> R -> R) (start : R) (F : Z -> R) (lo : R) (n : nat) : R :=
  match n with
  | O => start
  | S m => op (fold op start F lo m) (F (Int_part (lo + IZR (Z.of_nat m))))
  end.

Definition over op start F (lo hi : R) := fold op start F lo (Z.to_nat (Int_part (hi - lo) + 1)).

Definition Sum (F : Z -> R) (lo hi : R) : R := over Rplus 0 F lo hi.

Definition Product (F : Z -> R) (lo hi : R) : R := over Rmult 1 F lo hi.

Definition largest (F : Z -> R) (lo hi : R) : R := over Rmax (F (Int_part lo)) F lo hi.

Lemma cast {A B : Prop} : A = B -> A -> B.
Proof. now intros ->. Qed.

Lemma apply_equal {A B : Type} {f g : A -> B} {x y : A} : f = g -> x = y -> f x = g y.
Proof. now intros -> ->. Qed.

Lemma equal_at {A B : Type} (f g : A -> B) {x y : A} : x = y -> f x = g x -> f y = g y.
Proof. now intros ->. Qed.

Lemma lambda_equal {A B : Type} (f g : A -> B) : (forall x, f x = g x) -> f = g.
Proof. apply functional_extensionality. Qed.

Lemma forall_equal {A : Type} (P Q : A -> Prop) :
  (forall x, P x = Q x) -> (forall x, P x) = (forall x, Q x).
Proof. intros H. now rewrite (functional_extensionality P Q H). Qed.

Lemma forall_constant {A : Type} (a : A) (P : Prop) : (A -> P) = P.
Proof. apply propositional_extensionality. tauto. Qed.

Lemma exists_not_all {A : Type} (P : A -> Prop) : (exists x, P x) = ~ (forall x, ~ P x).
Proof. apply propositional_extensionality. split; [firstorder | apply not_all_not_ex]. Qed.

Ltac polynomial := subst; lra.

Ltac comparison := subst; apply propositional_extensionality; lra.

Ltac logic := apply propositional_extensionality; tauto.

Ltac conjunction :=
  apply propositional_extensionality; split; intros H; decompose [and] (conj I H);
  repeat simple apply conj; assumption.

Lemma not_not (A : Prop) : (~ ~ A) = A.
Proof. logic. Qed.

Ltac clash :=
  apply propositional_extensionality; split; intros H; decompose [and] (conj I H); contradiction.

Lemma or_denial (A : Prop) {B C : Prop} : B = (~ C) -> (A \/ B) = ~ (~ A /\ C).
Proof. intros ->. logic. Qed.

Lemma implies_denial (A B : Prop) : (A -> B) = ~ (A /\ ~ B).
Proof. logic. Qed.

Lemma equal_iff (A B : Prop) : (A = B) = (A <-> B).
Proof.
  apply propositional_extensionality. split; [now intros -> | apply propositional_extensionality].
Qed.

Ltac equivalence := apply propositional_extensionality; rewrite !equal_iff; tauto.

Ltac equation := apply propositional_extensionality; split; auto.

Ltac inverses := rewrite ?Rinv_mult, ?Rinv_1; reflexivity.

Ltac branches := unfold ite; repeat destruct excluded_middle_informative; try tauto.

Lemma ite_true {A : Type} (a b : A) : ite True a b = a.
Proof. branches. Qed.

Lemma ite_false {A : Type} (a b : A) : ite False a b = b.
Proof. branches. Qed.

Lemma ite_same {A : Type} P (a : A) : ite P a a = a.
Proof. branches. Qed.

Lemma ite_not {A : Type} P (a b : A) : ite (~ P) a b = ite P b a.
Proof. branches. Qed.

Lemma ite_formula (P A B : Prop) : ite P A B = ((P -> A) /\ (P \/ B)).
Proof. apply propositional_extensionality. branches. Qed.

Lemma ite_map {A B : Type} (f : A -> B) P a b : f (ite P a b) = ite P (f a) (f b).
Proof. branches. Qed.

Lemma ite_cases {A : Type} (Q : A -> Prop) P a b : Q a -> Q b -> Q (ite P a b).
Proof. branches. Qed.

Lemma Int_part_is x z : IZR z <= x < IZR z + 1 -> Int_part x = z.
Proof. intros H. unfold Int_part. rewrite <- (up_tech x z); rewrite ?plus_IZR; [lia | lra..]. Qed.

Lemma Int_part_IZR z : Int_part (IZR z) = z.
Proof. apply Int_part_is. lra. Qed.

Lemma whole_IZR z : whole (IZR z).
Proof. unfold whole. now rewrite Int_part_IZR. Qed.

Lemma whole_add x y : whole x -> whole y -> whole (x + y).
Proof. intros <- <-. rewrite <- plus_IZR. apply whole_IZR. Qed.

Lemma whole_sub x y : whole x -> whole y -> whole (x - y).
Proof. intros <- <-. rewrite <- minus_IZR. apply whole_IZR. Qed.

Lemma whole_mul x y : whole x -> whole y -> whole (x * y).
Proof. intros <- <-. rewrite <- mult_IZR. apply whole_IZR. Qed.

Lemma whole_neg x : whole x -> whole (- x).
Proof. intros <-. rewrite <- opp_IZR. apply whole_IZR. Qed.

Lemma whole_abs x : whole x -> whole (Rabs x).
Proof. intros <-. rewrite <- abs_IZR. apply whole_IZR. Qed.

Lemma whole_max x y : whole x -> whole y -> whole (Rmax x y).
Proof. apply Rmax_case. Qed.

Lemma whole_min x y : whole x -> whole y -> whole (Rmin x y).
Proof. apply Rmin_case. Qed.

Lemma whole_gap x : whole x -> x <= -1 \/ 0 <= x.
Proof.
  intros <-. destruct (Z_lt_le_dec (Int_part x) 0); [left | right]; apply IZR_le; lia.
Qed.

Lemma whole_below {x} : whole x -> ~ 0 <= x -> 0 <= -1 - x.
Proof. intros H%whole_gap. lra. Qed.

Lemma below {x} : ~ 0 <= x -> 0 < 0 - x.
Proof. lra. Qed.

Lemma floor_whole x : whole x -> floor x = x.
Proof. trivial. Qed.

Lemma ceil_whole x : whole x -> ceil x = x.
Proof. intros H%whole_neg. unfold ceil. rewrite opp_IZR, H. ring. Qed.

Lemma ceil_is x z : IZR z - 1 < x <= IZR z -> ceil x = IZR z.
Proof. intros H. unfold ceil. rewrite (Int_part_is _ (- z)), !opp_IZR; rewrite ?opp_IZR; lra. Qed.

Ltac evaluate_floor := apply (f_equal IZR), Int_part_is; lra.

Ltac evaluate_ceil := apply ceil_is; lra.

Ltac evaluate_abs := unfold Rabs; destruct Rcase_abs; lra.

Ltac evaluate_max := unfold Rmax at 1; destruct Rle_dec; lra.

Ltac evaluate_min := unfold Rmin at 1; destruct Rle_dec; lra.

Lemma power_IZR x z : power x (IZR z) = powerRZ x z.
Proof. unfold power. rewrite Int_part_IZR. pose proof (whole_IZR z). branches. Qed.

Lemma power_literal x n : power x (IZR (Z.of_nat n)) = x ^ n.
Proof. now rewrite power_IZR, pow_powerRZ. Qed.

Lemma pow_is_power : pow = fun x n => power x (IZR (Z.of_nat n)).
Proof. extensionality x. extensionality n. now rewrite power_literal. Qed.

Lemma power_negative x p : power x (IZR (Zneg p)) = power (/ x) (IZR (Zpos p)).
Proof. rewrite !power_IZR. symmetry. apply pow_inv. Qed.

Lemma inverse_power x n : / power x (IZR (Z.of_nat n)) = power (/ x) (IZR (Z.of_nat n)).
Proof. now rewrite !power_literal, pow_inv. Qed.

Lemma power_positive x y : 0 < x -> power x y = exp (y * ln x).
Proof. intros H. unfold power. branches. rewrite powerRZ_Rpower by easy. now rewrite w. Qed.

Lemma whole_power x n : whole x -> whole (power x (IZR (Z.of_N n))).
Proof. intros <-. rewrite <- N_nat_Z, power_literal, pow_IZR. apply whole_IZR. Qed.

Lemma whole_over op start F lo hi : (forall x y, whole x -> whole y -> whole (op x y)) ->
  whole start -> (forall k, whole (F k)) -> whole (over op start F lo hi).
Proof. intros. unfold over. induction (Z.to_nat _); simpl; auto. Qed.

Lemma whole_sum F lo hi : (forall k, whole (F k)) -> whole (Sum F lo hi).
Proof. apply whole_over; [apply whole_add | apply whole_IZR]. Qed.

Lemma whole_prod F lo hi : (forall k, whole (F k)) -> whole (Product F lo hi).
Proof. apply whole_over; [apply whole_mul | apply whole_IZR]. Qed.

Lemma whole_largest F lo hi : (forall k, whole (F k)) -> whole (largest F lo hi).
Proof. intros. apply whole_over; auto using whole_max. Qed.

Lemma short op start F lo hi k :
  hi - lo = IZR k -> over op start F lo hi = fold op start F lo (Z.to_nat (k + 1)).
Proof. unfold over. intros ->. now rewrite Int_part_IZR. Qed.

Definition short_sum := short Rplus 0.

Definition short_prod := short Rmult 1.

Definition short_largest F lo := short Rmax (F (Int_part lo)) F lo.

Lemma sum_of_zero lo hi : Sum (fun _ => 0) lo hi = 0.
Proof. unfold Sum, over. induction (Z.to_nat _); simpl; lra. Qed.

Lemma sum_linear c G {F lo hi s} :
  Sum F lo hi = s -> Sum (fun k => F k + c * G k) lo hi = s + c * Sum G lo hi.
Proof. intros <-. unfold Sum, over. induction (Z.to_nat _) as [|n H]; simpl; rewrite ?H; ring. Qed.

Lemma sum_of_equal F {G lo hi s} :
  Sum G lo hi = s -> (forall k, F (Int_part (IZR k)) = G k) -> Sum F lo hi = s.
Proof. intros <- H. f_equal. extensionality k. now rewrite <- H, Int_part_IZR. Qed.

(* Natural coefficients only. `Step p q` is p + x*q, where p lacks the first value x. *)
Inductive form := Constant (c : N) | Step (p q : form).
Fixpoint horner (p : form) (values : list R) : R :=
  match p, values with
  | Constant c, _ => IZR (Z.of_N c)
  | Step p q, cons x others => horner p others + x * horner q values
  | Step _ _, nil => 0
  end.

Ltac expand := cbv [horner Z.of_N].

Definition no_values : List.Forall (Rle 0) nil := List.Forall_nil _.

Lemma and_nonnegative {x l} : 0 <= x -> List.Forall (Rle 0) l -> List.Forall (Rle 0) (cons x l).
Proof. now constructor. Qed.

Lemma horner_nonnegative p {values} : List.Forall (Rle 0) values -> 0 <= horner p values.
Proof.
  revert values. induction p as [c | p P q Q]; intros values H; simpl.
  - apply IZR_le. lia.
  - specialize (Q _ H). destruct H as [|x l X L]; [lra|]. specialize (P _ L). nra.
Qed.

Lemma zero_nonnegative {x} : x = 0 -> 0 <= x.
Proof. lra. Qed.

Lemma zero_times y {x} : x = 0 -> y * x = 0.
Proof. intros ->. ring. Qed.

Lemma signed_zero {y x} : 0 <= y -> x = 0 -> y * x = 0.
Proof. intros _. apply zero_times. Qed.

Lemma add_positive {x y} : 0 < x -> 0 <= y -> 0 < x + y.
Proof. lra. Qed.

Lemma not_zero {x} : 0 < x -> x = 0 -> False.
Proof. lra. Qed.
